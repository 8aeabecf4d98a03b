#include "index/write/link_writer.h"

#include <optional>

namespace tracezoom {
namespace {

// By target, with those that the input spelt out first.
struct Arrow {
  Link in;
  Picos target_start;
  TrackNumber target_track;
  bool is_implied;

  bool operator<(const Arrow& other) const {
    return std::tie(in.slice, is_implied, in.other) <
           std::tie(other.in.slice, other.is_implied, other.in.other);
  }
};

// Walks the starts of flows beside their stops, which FlowRole explains.
class StartFinder {
 public:
  StartFinder(SortedStream<FlowEndRecord> starts, const TimeFrame& frame)
      : starts_(std::move(starts)), frame_(frame) {}

  // Stops must come in order. Null if there is no start for it.
  const FlowEndRecord* For(const FlowEndRecord& stop) {
    while (HasNext() && starts_.front() < stop) Advance();
    if (latest_ && latest_->key == stop.key) {
      latest_is_used_ = true;
      return &*latest_;
    }
    if (!HasNext() || starts_.front().key != stop.key || starts_.front().role != FlowRole::kOut) {
      return nullptr;
    }
    next_is_used_ = true;
    return &starts_.front();
  }

  // Gives how many flows began and led nowhere.
  absl::StatusOr<uint64_t> Finish() {
    while (HasNext()) Advance();
    RetireLatest();
    TZ_RETURN_IF_ERROR(starts_.status());
    return unused_;
  }

 private:
  bool HasNext() {
    while (!starts_.done() && frame_.IsWild(starts_.front().at.time())) starts_.Pop();
    return !starts_.done();
  }
  void RetireLatest() {
    if (latest_ && latest_->role == FlowRole::kOut && !latest_is_used_) ++unused_;
  }
  void Advance() {
    RetireLatest();
    latest_ = starts_.front();
    latest_is_used_ = std::exchange(next_is_used_, false);
    starts_.Pop();
  }

  SortedStream<FlowEndRecord> starts_;
  const TimeFrame& frame_;
  std::optional<FlowEndRecord> latest_;
  bool latest_is_used_ = false;
  bool next_is_used_ = false;
  uint64_t unused_ = 0;
};

absl::Status Join(Unsorted& unsorted, const TimeFrame& frame, ExternalSorter<Arrow>& arrows,
                  Diagnostics& diagnostics) {
  TZ_ASSIGN_OR_RETURN(SortedStream<FlowEndRecord> starts, unsorted.flow_starts.Finish());
  TZ_ASSIGN_OR_RETURN(SortedStream<FlowEndRecord> stops, unsorted.flow_stops.Finish());
  StartFinder finder(std::move(starts), frame);
  const auto slice_start = [&](const FlowEndRecord& end) {
    return frame.FromOrigin(end.at.time() - end.since_start);
  };
  uint64_t unmatched = 0;
  for (; !stops.done(); stops.Pop()) {
    const FlowEndRecord& stop = stops.front();
    if (frame.IsWild(stop.at.time())) continue;
    const FlowEndRecord* start = finder.For(stop);
    if (start == nullptr && stop.role == FlowRole::kIn) ++unmatched;
    if (start == nullptr || start->ordinal == stop.ordinal) continue;
    TZ_RETURN_IF_ERROR(
        arrows.Add({.in = {stop.ordinal, start->ordinal, slice_start(*start), start->at.track()},
                    .target_start = slice_start(stop),
                    .target_track = stop.at.track(),
                    .is_implied = start->is_implied || stop.is_implied}));
  }
  TZ_ASSIGN_OR_RETURN(const uint64_t unused, finder.Finish());
  diagnostics.Add(kUnmatchedFlowEnd, std::nullopt, unmatched + unused);
  return stops.status();
}

}  // namespace

absl::Status WriteLinks(ExternalSorter<LinkRecord>& links, Series series, BlockWriter& blocks) {
  TZ_ASSIGN_OR_RETURN(SortedStream<LinkRecord> sorted, links.Finish());
  SeriesWriter<Link> writer(blocks, series);
  for (; !sorted.done(); sorted.Pop()) TZ_RETURN_IF_ERROR(writer.Add(sorted.front().link));
  TZ_RETURN_IF_ERROR(sorted.status());
  return writer.Flush();
}

absl::StatusOr<uint64_t> WriteFlows(Unsorted& unsorted, const TimeFrame& frame,
                                    const BuildOptions& options, BlockWriter& blocks,
                                    Diagnostics& diagnostics) {
  SmallSorter<Arrow> unsorted_arrows(options);
  TZ_RETURN_IF_ERROR(Join(unsorted, frame, unsorted_arrows, diagnostics));
  TZ_ASSIGN_OR_RETURN(SortedStream<Arrow> arrows, unsorted_arrows.Finish());

  SeriesWriter<Link> incoming(blocks, Series::kFlowsIn);
  SmallSorter<LinkRecord> outgoing(options);
  for (std::optional<Arrow> kept; !arrows.done(); arrows.Pop()) {
    const Arrow& arrow = arrows.front();
    if (kept && kept->in.slice == arrow.in.slice &&
        (kept->in.other == arrow.in.other || kept->is_implied != arrow.is_implied)) {
      continue;
    }
    kept = arrow;
    TZ_RETURN_IF_ERROR(incoming.Add(arrow.in));
    TZ_RETURN_IF_ERROR(
        outgoing.Add({{arrow.in.other, arrow.in.slice, arrow.target_start, arrow.target_track}}));
  }
  TZ_RETURN_IF_ERROR(arrows.status());
  TZ_RETURN_IF_ERROR(incoming.Flush());
  const uint64_t count = outgoing.size();
  TZ_RETURN_IF_ERROR(WriteLinks(outgoing, Series::kFlowsOut, blocks));
  return count;
}

}  // namespace tracezoom
