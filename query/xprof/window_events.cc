#include "query/xprof/window_events.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "query/scan/lookups.h"
#include "query/scan/scan.h"
#include "query/xprof/flow_partners.h"

namespace tracezoom {
namespace {

absl::StatusOr<std::optional<FlowBinding>> BindingOf(const Slice& slice, FlowBinder& binder) {
  if (!slice.may_have_links) return std::nullopt;
  return binder.Bind(slice.ordinal);
}

absl::Status WriteAllSlices(const Track& track, const TrackPart& part, const Window& window,
                            const QueryContext& context, XProfEventSink& writer) {
  const Piece& piece = *part.piece;
  FlowBinder binder(piece, [&](const Link& link) { return OtherEndShows(piece, link, window); });
  const Selection selection = Selection::Of({&part, 1}, window);
  // Rows share their blocks of arguments, which time order reads only once.
  ScanCursor cursor(selection, writer.with_args() ? ScanOrder::kByTime : ScanOrder::kByRow, {},
                    context);
  return cursor.ForEachSlice([&](const SliceRow& row, const Slice& slice) -> absl::Status {
    TZ_ASSIGN_OR_RETURN(const std::optional<FlowBinding> flow, BindingOf(slice, binder));
    return writer.WriteSlice(piece, track, row.number, slice, flow);
  });
}

// The sample in force at `time`, unless it lies at `first_sent` or later and so is sent anyway.
absl::Status WriteSampleInForce(const Track& track, Picos time, Picos first_sent,
                                XProfEventSink& writer) {
  TZ_ASSIGN_OR_RETURN(const std::optional<Sample> sample, SampleInForce(track, time));
  return sample && sample->start < first_sent ? writer.WriteSample(track, *sample)
                                              : absl::OkStatus();
}

absl::Status WritePeaks(const Track& track, const Window& window, int level, size_t limit,
                        XProfEventSink& writer) {
  RowItemReader reader;
  std::vector<CounterItem> items;
  do {
    TZ_ASSIGN_OR_RETURN(items, reader.ReadCounter(track, window, level++, limit));
  } while (items.size() > limit);
  const Picos first_sent = items.empty() ? kMaxPicos : items.front().start;
  TZ_RETURN_IF_ERROR(WriteSampleInForce(track, window.start, first_sent, writer));
  for (const CounterItem& item : items) {
    const bool min_is_first = item.min.start <= item.max.start;
    const std::array samples{min_is_first ? item.min : item.max, min_is_first ? item.max : item.min,
                             item.last};
    for (size_t i = 0; i < samples.size(); ++i) {
      const bool repeats = i > 0 && samples[i].start == samples[i - 1].start &&
                           samples[i].value == samples[i - 1].value;
      if (!repeats) TZ_RETURN_IF_ERROR(writer.WriteSample(track, samples[i]));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status WriteAllEvents(const Host& host, const Window& window, XProfEventSink& writer,
                            const QueryContext& context) {
  for (const Track* track : host.in_order) {
    if (track->kind == TrackKind::kCounter) {
      TZ_RETURN_IF_ERROR(WriteSampleInForce(*track, window.start, window.start, writer));
      TZ_RETURN_IF_ERROR(ScanSamples(*track, window, [&](const Sample& sample) {
        return writer.WriteSample(*track, sample);
      }));
      continue;
    }
    for (const TrackPart& part : track->parts) {
      TZ_RETURN_IF_ERROR(WriteAllSlices(*track, part, window, context, writer));
    }
  }
  return absl::OkStatus();
}

absl::Status WriteThinnedEvents(const Host& host, const Window& window, int level, size_t limit,
                                XProfEventSink& writer, const QueryContext& context) {
  TZ_ASSIGN_OR_RETURN(std::vector<ChosenSlice> chosen,
                      ThinSlices(host, window, level, limit, context));
  TZ_RETURN_IF_ERROR(AddFlowPartners(window, level, chosen));
  absl::flat_hash_set<SliceId> linked;
  for (const ChosenSlice& one : chosen) {
    if (one.slice.may_have_links) linked.insert(one.piece->IdOf(one.slice.ordinal));
  }
  const Piece* piece = nullptr;
  std::optional<FlowBinder> binder;
  for (const ChosenSlice& one : chosen) {
    if (std::exchange(piece, one.piece) != one.piece) {
      binder.emplace(*piece,
                     [&](const Link& link) { return linked.contains(piece->IdOf(link.other)); });
    }
    TZ_ASSIGN_OR_RETURN(const std::optional<FlowBinding> flow, BindingOf(one.slice, *binder));
    TZ_RETURN_IF_ERROR(writer.WriteSlice(*piece, *one.track, one.row, one.slice, flow));
  }
  chosen = std::vector<ChosenSlice>();
  for (const Track* track : host.in_order) {
    if (track->kind != TrackKind::kCounter) continue;
    TZ_RETURN_IF_ERROR(WritePeaks(*track, window, level, limit, writer));
  }
  return absl::OkStatus();
}

}  // namespace tracezoom
