#ifndef TRACEZOOM_INDEX_WRITE_POINT_BINDER_H_
#define TRACEZOOM_INDEX_WRITE_POINT_BINDER_H_

#include <cstdint>

#include "index/write/time_census.h"
#include "index/write/track_layout.h"

namespace tracezoom {

// Finds the slice for each flow point, by walking the points beside the slices as they are laid
// out, and adds the result to the flows' ends.
class PointBinder {
 public:
  // Of the slices with the latest start, the one for a point at just that time.
  struct Starter {
    TrackTime at;
    Ordinal ordinal{};
    int merit = -1;

    // Slices come in layout order.
    void Consider(const SliceRecord& record);
  };

  PointBinder(SortedStream<PointRecord> points, SortedStream<PointRecord> points_for_next,
              const TimeFrame& frame, Unsorted& unsorted)
      : points_(std::move(points)),
        points_for_next_(std::move(points_for_next)),
        frame_(frame),
        starts_(unsorted.flow_starts),
        stops_(unsorted.flow_stops) {}

  // For a binder that goes on where another stopped.
  void set_starter(const Starter& starter) { starter_ = starter; }

  bool done() const { return points_.done() && points_for_next_.done(); }

  // Call before `layout` places `slice`, which is made from `record`. May mark the slice.
  absl::Status BeforeSlice(const SliceRecord& record, Slice& slice, TrackLayout& layout);
  // Call after the track's last slice, before its layout finishes.
  absl::Status AfterTrack(TrackNumber track, TrackLayout& layout);
  absl::Status Finish(Diagnostics& diagnostics);

 private:
  absl::Status BindAroundBefore(TrackTime limit, TrackLayout& layout);
  absl::Status BindFirst(SortedStream<PointRecord>& points, Ordinal ordinal, Picos since_start);
  void DropFirst(SortedStream<PointRecord>& points) {
    ++unbound_;
    points.Pop();
  }

  SortedStream<PointRecord> points_;
  SortedStream<PointRecord> points_for_next_;
  const TimeFrame& frame_;
  ExternalSorter<FlowEndRecord>::Feed starts_;
  ExternalSorter<FlowEndRecord>::Feed stops_;
  uint64_t unbound_ = 0;
  Starter starter_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_POINT_BINDER_H_
