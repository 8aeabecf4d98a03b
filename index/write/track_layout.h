#ifndef TRACEZOOM_INDEX_WRITE_TRACK_LAYOUT_H_
#define TRACEZOOM_INDEX_WRITE_TRACK_LAYOUT_H_

#include <vector>

#include "index/write/open_slices.h"
#include "index/write/row_set.h"
#include "index/write/track_writer.h"

namespace tracezoom {

// Gives the slices of one track their rows and self times, and passes each on once it has ended.
// Each takes the first free row below the deepest slice that contains it; an instant takes none.
class TrackLayout {
 public:
  explicit TrackLayout(TrackWriter& writer) : writer_(writer) {}

  // Slices come in layout order.
  absl::Status Place(const Slice& slice, bool is_annotation);

  // The innermost slice around `time`, which is later than any start so far; null if there is none.
  // Annotations, and slices that end just then, are a last resort. The caller may mark the slice.
  absl::StatusOr<Slice*> SliceAround(Picos time);

  absl::Status Finish();

 private:
  struct OpenRow {
    Slice slice;
    bool is_annotation;
  };

  absl::Status CloseThrough(Picos time);
  absl::Status WriteOverhangBefore(Picos time);

  TrackWriter& writer_;
  OpenSlices open_;
  RowSet taken_;
  std::vector<OpenRow> rows_;
  // The track is busy without a break from the end of the latest slice in row 0 to the end of
  // `furthest_`, if that is later: a slice that starts in a break would take row 0.
  Picos top_row_end_ = kMaxPicos;
  Slice furthest_{.start = -kMaxPicos};
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_TRACK_LAYOUT_H_
