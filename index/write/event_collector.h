#ifndef TRACEZOOM_INDEX_WRITE_EVENT_COLLECTOR_H_
#define TRACEZOOM_INDEX_WRITE_EVENT_COLLECTOR_H_

#include "index/base/progress.h"
#include "index/model/event_sink.h"
#include "index/write/label_writer.h"
#include "index/write/time_census.h"
#include "index/write/track_list.h"

namespace tracezoom {

// The builder's first pass. Names and arguments, which are most of the bytes, go straight to the
// index. The rest of each event goes to a sorter.
class EventCollector : public EventSink {
 public:
  EventCollector(const BuildOptions& options, BlockWriter& blocks, TrackList& tracks,
                 Unsorted& unsorted, Progress& progress, Diagnostics& diagnostics);

  absl::StatusOr<Admission> Admit(const EventBatch& batch) override;
  absl::Status Write(const EventBatch& batch, const Admission& admission) override;

  absl::StatusOr<TimeFrame> Finish();

 private:
  BlockWriter& blocks_;
  TrackList& tracks_;
  Unsorted& unsorted_;
  Progress& progress_;
  Diagnostics& diagnostics_;
  LabelWriter labels_;
  TimeCensus census_;
  uint64_t spans_ = 0;
  uint64_t samples_ = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_EVENT_COLLECTOR_H_
