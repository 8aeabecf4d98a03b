#ifndef TRACEZOOM_INDEX_WRITE_LABEL_WRITER_H_
#define TRACEZOOM_INDEX_WRITE_LABEL_WRITER_H_

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "index/model/event_batch.h"
#include "index/write/block_writer.h"

namespace tracezoom {

// Numbers labels and writes them out as they come. It remembers only so many: a label that comes
// after those gets a new number each time, which costs space and nothing else. Not thread-safe.
class LabelWriter {
 public:
  LabelWriter(const BuildOptions& options, BlockWriter& blocks)
      : blocks_(blocks), max_remembered_(options.remembered_labels()) {}

  absl::StatusOr<LabelId> Number(const Label& label);
  absl::Status Finish();

 private:
  // The block of one series that is being filled.
  struct OpenBlock {
    Series series;
    int64_t first = 0;
    ByteWriter bytes;
  };

  absl::Status Flush(OpenBlock& block);

  BlockWriter& blocks_;
  const size_t max_remembered_;
  absl::flat_hash_map<Fingerprint, LabelId> remembered_;
  int64_t count_ = 0;
  OpenBlock names_{Series::kLabels};
  OpenBlock args_{Series::kLabelArgs};
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_LABEL_WRITER_H_
