#ifndef TRACEZOOM_INDEX_WRITE_TIMELINE_WRITER_H_
#define TRACEZOOM_INDEX_WRITE_TIMELINE_WRITER_H_

#include "index/base/progress.h"
#include "index/write/name_index_writer.h"
#include "index/write/point_binder.h"

namespace tracezoom {

// The builder's second pass: takes the sorted events, a track at a time, and writes their rows.
// One thread lays out and summarises; the others encode and compress, from `queue`.
class TimelineWriter {
 public:
  TimelineWriter(const BuildOptions& options, const TimeFrame& frame, TrackList& tracks,
                 BlockWriter& blocks, WorkQueue& queue, Progress& progress,
                 Diagnostics& diagnostics);

  // Takes the slices, samples and flow points of `unsorted`, and adds to its flows' ends.
  absl::Status Write(Unsorted& unsorted);
  // Takes what Write() has gathered.
  absl::Status WriteNameIndex() { return names_.Finish(tracks_, blocks_); }

 private:
  absl::Status WriteSliceTrack(SortedStream<SliceRecord>& slices, PointBinder& binder);
  absl::Status WriteCounterTrack(SortedStream<SampleRecord>& samples);
  absl::Status CountEvent();

  const BuildOptions& options_;
  const TimeFrame& frame_;
  TrackList& tracks_;
  BlockWriter& blocks_;
  WorkQueue& queue_;
  Progress& progress_;
  Diagnostics& diagnostics_;
  NameIndexWriter names_;
  uint64_t events_done_ = 0;
  uint64_t events_ = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_TIMELINE_WRITER_H_
