#ifndef TRACEZOOM_INDEX_WRITE_ROW_WRITER_H_
#define TRACEZOOM_INDEX_WRITE_ROW_WRITER_H_

#include <deque>
#include <functional>
#include <vector>

#include "index/base/work_queue.h"
#include "index/write/block_writer.h"

namespace tracezoom {

// Writes one row of slices or samples, which come in time order, as a tree of blocks in one pass.
//
// Each tile holds the items of its children at the lowest level at which they fit one block. A
// viewport at a lower level reads the children instead, and then returns more than a block of
// items for the kFanOut blocks that it reads, however bursty the row is.
template <typename Event>
class RowWriter {
 public:
  // Sees each leaf, with its number in the row, before it is written.
  using LeafObserver = std::function<absl::Status(uint64_t, const std::vector<Event>&)>;

  RowWriter(TrackNumber track, uint32_t row, BlockWriter& blocks, WorkQueue& queue,
            LeafObserver observer = nullptr)
      : track_(track), row_(row), blocks_(blocks), queue_(queue), observer_(std::move(observer)) {}

  absl::Status Add(const Event& event) {
    leaf_.push_back(event);
    return leaf_.size() < kBlockEvents ? absl::OkStatus() : WriteLeaf();
  }

  // Gives the number of events.
  absl::StatusOr<uint64_t> Finish();

 private:
  using Summary = SummaryOf<Event>;

  // The node that is being filled at some height.
  struct OpenTile {
    std::vector<Summary> items;
    int level = 0;
    uint64_t children = 0;
    uint64_t written = 0;  // Nodes before it at its height.
  };

  absl::Status WriteLeaf();
  absl::Status WriteTile(int height);
  template <typename Child>
  absl::Status AddChild(int height, const std::vector<Child>& child, int level);
  template <typename Record>
  absl::Status Write(int height, uint64_t place, Node node, std::vector<Record> records);

  const TrackNumber track_;
  const uint32_t row_;
  BlockWriter& blocks_;
  WorkQueue& queue_;
  const LeafObserver observer_;
  uint64_t written_events_ = 0;
  std::vector<Event> leaf_;
  std::deque<OpenTile> tiles_;  // By height, less one.
};

extern template class RowWriter<Slice>;
extern template class RowWriter<Sample>;

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_ROW_WRITER_H_
