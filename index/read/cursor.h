#ifndef TRACEZOOM_INDEX_READ_CURSOR_H_
#define TRACEZOOM_INDEX_READ_CURSOR_H_

#include <algorithm>
#include <cstdint>
#include <limits>

#include "index/read/node_list.h"

namespace tracezoom {

// Walks the slices or samples of a row, or the records of a series. It is done until it has been
// told where to start, and after an error. Not thread-safe.
//
//   for (cursor.Seek(key); !cursor.done(); cursor.Pop()) Use(cursor.front());
//   TZ_RETURN_IF_ERROR(cursor.status());
template <typename Record>
class Cursor {
 public:
  explicit Cursor(const RowRef& row) : nodes_(row, 0) {}
  Cursor(const Index& index, Series series) : nodes_(index, series) {}

  // To the first record whose key() is at least `key`. An event's key is its end.
  void Seek(int64_t key) {
    if (!block_ || key <= block_->front().key() || key > block_->back().key()) {
      const absl::StatusOr<uint64_t> block = nodes_.FirstReaching(key);
      status_.Update(block.status());
      SeekBlock(block.value_or(nodes_.size()));
    }
    if (block_) next_ = std::ranges::lower_bound(*block_, key, {}, &Record::key) - block_->begin();
    if (block_ && next_ == block_->size()) Fail(nodes_.index().Damaged());
  }
  void SeekFirst() { SeekBlock(0); }
  // To the first record of a leaf or block.
  void SeekBlock(uint64_t number) {
    next_ = 0;
    if (block_ && number == block_number_) return;
    block_ = nullptr;
    block_number_ = number;
    if (number >= nodes_.size() || !status_.ok()) return;
    const absl::StatusOr<Node> node = nodes_.At(number);
    if (!node.ok()) return Fail(node.status());
    absl::StatusOr<Block<Record>> block = nodes_.index().template ReadRecords<Record>(node->block);
    if (!block.ok()) return Fail(block.status());
    block_ = *std::move(block);
  }

  bool done() const { return block_ == nullptr; }
  // Valid until the cursor moves.
  const Record& front() const { return (*block_)[next_]; }
  void Pop() {
    if (++next_ == block_->size()) SeekBlock(block_number_ + 1);
  }

  // The block that holds front().
  const Block<Record>& block() const { return block_; }
  uint64_t block_number() const { return block_number_; }
  uint64_t block_count() const { return nodes_.size(); }
  // The place of front() in that block.
  size_t place() const { return next_; }
  const absl::Status& status() const { return status_; }

 private:
  void Fail(const absl::Status& status) {
    status_.Update(status);
    block_ = nullptr;
  }

  NodeList nodes_;
  Block<Record> block_;
  uint64_t block_number_ = 0;
  size_t next_ = 0;
  absl::Status status_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_READ_CURSOR_H_
