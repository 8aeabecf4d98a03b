#ifndef TRACEZOOM_INDEX_SORT_SPILL_FILE_H_
#define TRACEZOOM_INDEX_SORT_SPILL_FILE_H_

#include <cstdint>
#include <memory>
#include <string>

#include "index/base/bytes.h"
#include "index/storage/scratch_file.h"

namespace tracezoom {

// Blocks of fixed-size records in a scratch file, which is made when the first one comes. Each
// 64-bit word is stored as its difference from the same word of the record before, without leading
// zero bytes: sorted records shrink to about a third, for a few nanoseconds each.
//
// One thread appends. After Flush(), any number may read.
class SpillFile {
 public:
  SpillFile(std::string folder, size_t record_bytes)
      : folder_(std::move(folder)), words_per_record_(record_bytes / sizeof(uint64_t)) {}

  // Where the next block will go.
  uint64_t size() const { return (file_ ? file_->size() : 0) + unwritten_.size(); }

  absl::Status Append(const void* records, size_t count);
  absl::Status Flush();

  // Reads the block of `count` records at `offset`, and moves `offset` to the next block.
  absl::Status Read(uint64_t& offset, void* records, size_t count);
  // Likewise, but reads only the block's last record, which takes a fraction of the time.
  absl::Status ReadLast(uint64_t& offset, void* record);

 private:
  std::string folder_;
  size_t words_per_record_;
  std::unique_ptr<ScratchFile> file_;
  ByteWriter unwritten_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_SORT_SPILL_FILE_H_
