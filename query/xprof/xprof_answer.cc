#include "query/xprof/xprof_answer.h"

#include <algorithm>
#include <utility>

#include "query/engine/row_items.h"
#include "query/xprof/named_events.h"
#include "query/xprof/window_events.h"

namespace tracezoom {
namespace {

// As in XProf, a trace with fewer events is never thinned.
constexpr uint64_t kMinThinnedEvents = 500'000;
// The page cannot cope with more, so buckets widen until an answer has no more.
constexpr size_t kMaxThinnedEvents = 1'000'000;
constexpr size_t kMinEventsPerHost = 10'000;

}  // namespace

absl::StatusOr<XProfAnswer> XProfAnswer::Plan(const Run& run, absl::string_view tool,
                                              const XProfParameters& parameters) {
  TZ_ASSIGN_OR_RETURN(XProfRequest request, XProfRequest::Parse(run, tool, parameters));
  XProfAnswer answer(std::move(request));
  if (answer.request_.kind == XProfRequest::kDetails) {
    TZ_ASSIGN_OR_RETURN(answer.described_,
                        FindDescribedSlice(run, answer.request_, answer.layout_));
  }
  return answer;
}

bool XProfAnswer::IsThinned() const {
  if (request_.kind != XProfRequest::kViewport || request_.resolution == 0) return false;
  uint64_t events = 0;
  for (const Host* host : request_.hosts) {
    for (const Track& track : host->tracks) events += track.events;
  }
  return events >= kMinThinnedEvents;
}

bool XProfAnswer::is_unbounded() const { return !described_ && !IsThinned(); }

absl::Status XProfAnswer::Write(const Output& output) const {
  const Window whole{layout_.extent().start, Narrow(WidePicos{layout_.extent().end} + 1)};
  const Picos start = request_.start.value_or(whole.start);
  const Window window{start, std::max(start, request_.end.value_or(whole.end))};
  const bool is_thinned = IsThinned();
  const bool is_search = request_.kind == XProfRequest::kSearch;
  const bool is_complete = !is_thinned && !is_search && !described_ &&
                           window.start <= whole.start && window.end >= whole.end;

  XProfEventWriter writer(layout_, described_ || request_.kind == XProfRequest::kEverything,
                          output);
  TZ_RETURN_IF_ERROR(writer.Begin(is_complete));
  if (described_) {
    const PlacedSlice& placed = described_->placed;
    TZ_RETURN_IF_ERROR(
        writer.WriteSlice(*described_->piece, described_->track(), placed.row, placed.slice));
    return writer.Finish();
  }
  const int level = LevelFor(window, request_.resolution);
  const size_t limit = std::max(kMaxThinnedEvents / request_.hosts.size(), kMinEventsPerHost);
  for (const Host* host : request_.hosts) {
    const WidePicos shift = layout_.Shift(*host);
    const Window own{Narrow(window.start - shift), Narrow(window.end - shift)};
    TZ_RETURN_IF_ERROR(is_search    ? WriteEventsWithPrefix(*host, request_.name, writer)
                       : is_thinned ? WriteThinnedEvents(*host, own, level, limit, writer)
                                    : WriteAllEvents(*host, own, writer));
  }
  return writer.Finish();
}

}  // namespace tracezoom
