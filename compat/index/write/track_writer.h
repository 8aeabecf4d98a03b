#ifndef TRACEZOOM_COMPAT_INDEX_WRITE_TRACK_WRITER_H_
#define TRACEZOOM_COMPAT_INDEX_WRITE_TRACK_WRITER_H_

#include <deque>
#include <vector>

#include "index/write/name_index_writer.h"
#include "index/write/row_writer.h"
#include "index/write/track_layout.h"
#include "index/write/track_list.h"

namespace tracezoom {

// A RowWriter for each row of one track.
class TrackWriter : public RowSink {
 public:
  struct Outputs {
    BlockWriter& blocks;
    WorkQueue& queue;
    NameIndexWriter& names;
  };

  TrackWriter(TrackNumber track, const BuildOptions&, const Outputs& outputs)
      : track_(track),
        outputs_(outputs),
        overhang_(track, kOverhangRow, outputs.blocks, outputs.queue) {}

  absl::Status Add(uint32_t row, const Slice& slice) override {
    for (uint32_t added = rows_.size(); added <= row; ++added) {
      rows_.emplace_back(track_, added, outputs_.blocks, outputs_.queue,
                         [this, added](uint64_t leaf, const std::vector<Slice>& slices) {
                           return outputs_.names.AddLeaf(track_, added, leaf, slices);
                         });
    }
    return rows_[row].Add(slice);
  }
  absl::Status AddOverhang(const Slice& slice) override { return overhang_.Add(slice); }

  // Fills in the sizes of the rows.
  absl::Status Finish(TrackContents& contents) {
    TZ_ASSIGN_OR_RETURN(contents.overhang_size, overhang_.Finish());
    for (; !rows_.empty(); rows_.pop_front()) {
      TZ_ASSIGN_OR_RETURN(contents.row_sizes.emplace_back(), rows_.front().Finish());
    }
    return absl::OkStatus();
  }

 private:
  const TrackNumber track_;
  const Outputs outputs_;
  std::deque<RowWriter<Slice>> rows_;
  RowWriter<Slice> overhang_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_COMPAT_INDEX_WRITE_TRACK_WRITER_H_
