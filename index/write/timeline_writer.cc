#include "index/write/timeline_writer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "index/model/limits.h"

namespace tracezoom {
namespace {

constexpr Finding kBeyondTimeline{
    Finding::kWarning, "beyond_timeline",
    "A slice ends more than 104 days after the trace begins, and was cut there."};

}  // namespace

TimelineWriter::TimelineWriter(const BuildOptions& options, const TimeFrame& frame,
                               TrackList& tracks, BlockWriter& blocks, WorkQueue& queue,
                               Progress& progress, Diagnostics& diagnostics)
    : options_(options),
      frame_(frame),
      tracks_(tracks),
      blocks_(blocks),
      queue_(queue),
      progress_(progress),
      diagnostics_(diagnostics),
      names_(options) {}

absl::Status TimelineWriter::Write(Unsorted& unsorted) {
  events_ = unsorted.slices.size() + unsorted.samples.size();
  TZ_ASSIGN_OR_RETURN(auto samples, unsorted.samples.Finish());
  while (!samples.done()) TZ_RETURN_IF_ERROR(WriteCounterTrack(samples));
  TZ_RETURN_IF_ERROR(samples.status());

  TZ_ASSIGN_OR_RETURN(auto points, unsorted.points.Finish());
  TZ_ASSIGN_OR_RETURN(auto points_for_next, unsorted.points_for_next.Finish());
  PointBinder binder(std::move(points), std::move(points_for_next), frame_, unsorted);
  TZ_ASSIGN_OR_RETURN(auto slices, unsorted.slices.Finish());
  while (!slices.done()) {
    const TrackDescription& track = tracks_.description(slices.front().at.track());
    const absl::Status status = WriteSliceTrack(slices, binder);
    if (!status.ok()) {
      return InContext(absl::StrCat("track \"", track.name.value_or(track.key), "\""), status);
    }
  }
  TZ_RETURN_IF_ERROR(slices.status());
  return binder.Finish(diagnostics_);
}

absl::Status TimelineWriter::WriteSliceTrack(SortedStream<SliceRecord>& slices,
                                             PointBinder& binder) {
  const TrackNumber track = slices.front().at.track();
  TrackContents& contents = tracks_.contents(track);
  TrackWriter writer(track, options_, {blocks_, queue_, names_});
  TrackLayout layout(writer);
  const Picos latest_end = frame_.FromOrigin(frame_.first_start) + kMaxTimeline;

  Slice slice{.start = kMaxPicos};
  for (; !slices.done() && slices.front().at.track() == track; slices.Pop()) {
    const SliceRecord& record = slices.front();
    TZ_RETURN_IF_ERROR(CountEvent());
    if (frame_.IsWild(record.at.time())) continue;
    const Picos start = frame_.FromOrigin(record.at.time());
    slice = {.start = start,
             .duration = std::min(record.duration, latest_end - start),
             .ordinal = record.ordinal,
             .label = record.label,
             .rank = start == slice.start ? slice.rank + 1 : 0,
             .may_have_links = record.has_links};
    if (slice.duration != record.duration) diagnostics_.Add(kBeyondTimeline, std::nullopt);
    contents.start = std::min(contents.start, slice.start);
    contents.end = std::max(contents.end, slice.end());
    if (!binder.done()) TZ_RETURN_IF_ERROR(binder.BeforeSlice(record, slice, layout));
    TZ_RETURN_IF_ERROR(layout.Place(slice, record.is_annotation));
  }
  TZ_RETURN_IF_ERROR(binder.AfterTrack(track, layout));
  TZ_RETURN_IF_ERROR(layout.Finish());
  return writer.Finish(contents);
}

absl::Status TimelineWriter::WriteCounterTrack(SortedStream<SampleRecord>& samples) {
  const TrackNumber track = samples.front().at.track();
  TrackContents& contents = tracks_.contents(track);
  RowWriter<Sample> row(track, 0, blocks_, queue_);
  for (; !samples.done() && samples.front().at.track() == track; samples.Pop()) {
    const SampleRecord& record = samples.front();
    TZ_RETURN_IF_ERROR(CountEvent());
    if (frame_.IsWild(record.at.time())) continue;
    contents.end = frame_.FromOrigin(record.at.time());
    contents.start = std::min(contents.start, contents.end);
    TZ_RETURN_IF_ERROR(row.Add({contents.end, record.value}));
  }
  TZ_ASSIGN_OR_RETURN(const uint64_t size, row.Finish());
  if (size > 0) contents.row_sizes = {size};
  return absl::OkStatus();
}

absl::Status TimelineWriter::CountEvent() {
  if (++events_done_ % (1 << 16) != 0) [[likely]]
    return absl::OkStatus();
  progress_.SetLaidOut(events_done_, events_);
  return progress_.CheckCancelled();
}

}  // namespace tracezoom
