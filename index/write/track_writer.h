#ifndef TRACEZOOM_INDEX_WRITE_TRACK_WRITER_H_
#define TRACEZOOM_INDEX_WRITE_TRACK_WRITER_H_

#include <memory>
#include <vector>

#include "index/write/name_index_writer.h"
#include "index/write/row_writer.h"
#include "index/write/track_list.h"

namespace tracezoom {

// Writes the rows of one track, whose slices come interleaved. The upper rows are written as they
// come. There is no memory for a million open rows, so the deeper ones are sorted, and written one
// by one at the end.
class TrackWriter {
 public:
  struct Outputs {
    BlockWriter& blocks;
    WorkQueue& queue;
    NameIndexWriter& names;
  };

  TrackWriter(TrackNumber track, const BuildOptions& options, const Outputs& outputs);

  // A row's slices come in time order.
  absl::Status Add(uint32_t row, const Slice& slice) {
    return row < rows_.size() ? rows_[row]->Add(slice) : AddToNewOrDeepRow(row, slice);
  }
  absl::Status AddOverhang(const Slice& slice) { return overhang_.Add(slice); }

  // Fills in the sizes of the rows.
  absl::Status Finish(TrackContents& contents);

 private:
  struct DeepSlice {
    uint64_t row;
    uint64_t serial;
    Slice slice;

    bool operator<(const DeepSlice& other) const {
      return std::tie(row, serial) < std::tie(other.row, other.serial);
    }
  };

  absl::Status AddToNewOrDeepRow(uint32_t row, const Slice& slice);
  std::unique_ptr<RowWriter<Slice>> NewRow(uint32_t row);

  const TrackNumber track_;
  const size_t max_open_rows_;
  const Outputs outputs_;
  std::vector<std::unique_ptr<RowWriter<Slice>>> rows_;
  RowWriter<Slice> overhang_;
  SmallSorter<DeepSlice> deep_slices_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_TRACK_WRITER_H_
