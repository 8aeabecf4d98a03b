#include "query/xprof/named_events.h"

#include <algorithm>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/scan/scan.h"

namespace tracezoom {
namespace {

// Visits the selected slices, each with the name by which the page knows it.
absl::Status ScanWithNames(
    const Selection& selection, const QueryContext& context,
    absl::FunctionRef<absl::Status(const SliceRow&, const Slice&, absl::string_view)> visit) {
  const Piece* piece = nullptr;
  std::optional<EventNames> names;
  ScanCursor cursor(selection, ScanOrder::kByRow, {}, context);
  return cursor.ForEachSlice([&](const SliceRow& row, const Slice& slice) -> absl::Status {
    if (std::exchange(piece, row.piece) != row.piece) names.emplace(piece->index->for_scans());
    TZ_ASSIGN_OR_RETURN(const EventNames::Entry* const shown, names->Of(*row.stored, slice));
    return visit(row, slice, shown->name);
  });
}

// Of the slices that are offered, keeps the one that fits a description best.
class BestFit {
 public:
  BestFit(const XProfRequest& request, const QueryContext& context)
      : request_(request), context_(context) {}

  // Offers the slices of `track` that start within `slack` of `start`, a time of its host.
  absl::Status Offer(const Track& track, WidePicos start, Picos slack) {
    const Window near{Narrow(start - slack), Narrow(start + slack + 1)};
    return ScanWithNames(Selection::Of(track.parts, near), context_,
                         [&](const SliceRow& row, const Slice& slice, absl::string_view name) {
                           if (slice.start >= near.start && name == request_.name) {
                             Consider(row.Locate(slice), start);
                           }
                           return absl::OkStatus();
                         });
  }

  const std::optional<RunSlice>& best() const { return best_; }

 private:
  // The duration counts most, then the start, then the id.
  using Misfit = std::tuple<WidePicos, WidePicos, bool>;

  void Consider(const RunSlice& found, WidePicos start) {
    const auto distance = [](WidePicos a, WidePicos b) { return a < b ? b - a : a - b; };
    const Slice& slice = found.placed.slice;
    const Picos duration = std::max<Picos>(slice.duration, 1);
    const Misfit misfit{distance(duration, request_.duration.value_or(duration)),
                        distance(slice.start, start),
                        static_cast<uint64_t>(found.id()) != request_.id &&
                            static_cast<uint64_t>(slice.ordinal) != request_.id};
    if (best_ && misfit >= misfit_) return;
    best_ = found;
    misfit_ = misfit;
  }

  const XProfRequest& request_;
  const QueryContext& context_;
  std::optional<RunSlice> best_;
  Misfit misfit_;
};

// The V2 viewer's ids have room only for an ordinal, which may be of any piece.
std::vector<SliceId> PossibleIds(const XProfRequest& request) {
  if (!request.id) return {};
  if (*request.id > UINT32_MAX) return {static_cast<SliceId>(*request.id)};
  std::vector<SliceId> ids;
  for (const Host* host : request.hosts) {
    for (const Piece& piece : host->pieces) ids.push_back(piece.IdOf(Ordinal{*request.id}));
  }
  return ids;
}

}  // namespace

absl::Status WriteEventsWithPrefix(const Host& host, absl::string_view prefix,
                                   XProfEventSink& writer, const QueryContext& context) {
  const Selection selection = Selection::Of(host, [&](const LabelText& label) {
    return absl::StartsWith(label.name, prefix) || MayNameStep(label.name, prefix);
  });
  return ScanWithNames(selection, context,
                       [&](const SliceRow& row, const Slice& slice, absl::string_view name) {
                         if (!absl::StartsWith(name, prefix)) return absl::OkStatus();
                         return writer.WriteSlice(*row.piece, row.track(), row.number, slice);
                       });
}

absl::StatusOr<RunSlice> FindDescribedSlice(const Run& run, const XProfRequest& request,
                                            const PageLayout& layout, const QueryContext& context) {
  // The page's times have been through doubles.
  constexpr Picos kRounding = kNanosecond;
  // When the page gets an event again, it copies the id to the first slice of that thread that
  // starts this close to it. So an id may be a neighbour's.
  constexpr Picos kIdReach = kMicrosecond + kRounding;

  BestFit fit(request, context);
  for (const Host* host : request.hosts) {
    for (const Track& track : host->tracks) {
      if (track.kind == TrackKind::kCounter) continue;
      TZ_RETURN_IF_ERROR(fit.Offer(track, *request.start - layout.Shift(*host), kRounding));
    }
  }
  // A page that shows several hosts names only one here, and so its time counts from another zero.
  for (const SliceId id : fit.best() ? std::vector<SliceId>() : PossibleIds(request)) {
    const absl::StatusOr<RunSlice> near = run.FindSlice(id);
    if (!near.ok() && !absl::IsNotFound(near.status())) return near.status();
    if (near.ok() && std::ranges::count(request.hosts, near->piece->host) > 0) {
      TZ_RETURN_IF_ERROR(fit.Offer(near->track(), near->placed.slice.start, kIdReach));
    }
  }
  if (fit.best()) return *fit.best();
  return absl::NotFoundError(absl::StrCat("no event named \"", request.name, "\" starts at ",
                                          DecimalTime(*request.start, kMillisecond), " ms"));
}

}  // namespace tracezoom
