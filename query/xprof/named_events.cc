#include "query/xprof/named_events.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace tracezoom {
namespace {

absl::Status WritePosting(const Piece& piece, const Posting& posting, absl::string_view prefix,
                          EventNames& names, XProfEventWriter& writer) {
  const Track* const track = piece.track(posting.track);
  if (track == nullptr) return piece.index->Damaged();
  const TrackPart& part = *std::ranges::find(track->parts, &piece, &TrackPart::piece);
  Cursor<Slice> leaves(part.Row(posting.row));
  for (uint64_t mask = posting.leaf_mask; mask != 0; mask &= mask - 1) {
    leaves.SeekBlock(posting.first_leaf + std::countr_zero(mask));
    if (leaves.done()) break;
    for (const Slice& slice : *leaves.block()) {
      if (slice.label != posting.label) continue;
      TZ_ASSIGN_OR_RETURN(const EventNames::Entry* const shown, names.Of(*part.stored, slice));
      if (!absl::StartsWith(shown->name, prefix)) continue;
      TZ_RETURN_IF_ERROR(writer.WriteSlice(piece, *track, posting.row, slice));
    }
  }
  return leaves.status();
}

// Of the slices that are offered, keeps the one that fits a description best.
class BestFit {
 public:
  explicit BestFit(const XProfRequest& request) : request_(request) {}

  // Offers the slices of `track` that start within `slack` of `start`, a time of its host.
  absl::Status Offer(const Track& track, WidePicos start, Picos slack) {
    for (const TrackPart& part : track.parts) {
      EventNames names(*part.piece->index);
      for (int row = 0; row < part.stored->row_sizes_size(); ++row) {
        Cursor<Slice> slices(part.Row(row));
        for (slices.Seek(Narrow(start - slack));
             !slices.done() && slices.front().start <= start + slack; slices.Pop()) {
          const Slice& slice = slices.front();
          if (slice.start < start - slack) continue;
          TZ_ASSIGN_OR_RETURN(const EventNames::Entry* const shown, names.Of(*part.stored, slice));
          if (shown->name != request_.name) continue;
          Consider({part.piece, {part.stored, static_cast<uint32_t>(row), slice}}, start);
        }
        TZ_RETURN_IF_ERROR(slices.status());
      }
    }
    return absl::OkStatus();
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
                        static_cast<uint64_t>(found.id()) != request_.id};
    if (best_ && misfit >= misfit_) return;
    best_ = found;
    misfit_ = misfit;
  }

  const XProfRequest& request_;
  std::optional<RunSlice> best_;
  Misfit misfit_;
};

}  // namespace

absl::Status WriteEventsWithPrefix(const Host& host, absl::string_view prefix,
                                   XProfEventWriter& writer) {
  for (const Piece& piece : host.pieces) {
    LabelReader labels(*piece.index);
    EventNames names(*piece.index);
    Cursor<Posting> postings(*piece.index, Series::kPostings);
    TZ_ASSIGN_OR_RETURN(const uint64_t count, labels.Count());
    for (uint64_t number = 0; number < count; ++number) {
      const auto label = static_cast<LabelId>(number);
      TZ_ASSIGN_OR_RETURN(const LabelText text, labels.Read(label));
      if (!absl::StartsWith(text.name, prefix) && !MayNameStep(text.name, prefix)) continue;
      for (postings.Seek(static_cast<int64_t>(number));
           !postings.done() && postings.front().label == label; postings.Pop()) {
        TZ_RETURN_IF_ERROR(WritePosting(piece, postings.front(), prefix, names, writer));
      }
      TZ_RETURN_IF_ERROR(postings.status());
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<RunSlice> FindDescribedSlice(const Run& run, const XProfRequest& request,
                                            const PageLayout& layout) {
  // The page's times have been through doubles.
  constexpr Picos kRounding = kNanosecond;
  // When the page gets an event again, it copies the id to the first slice of that thread that
  // starts this close to it. So an id may be a neighbour's.
  constexpr Picos kIdReach = kMicrosecond + kRounding;

  BestFit fit(request);
  for (const Host* host : request.hosts) {
    for (const Track& track : host->tracks) {
      if (track.kind == TrackKind::kCounter) continue;
      TZ_RETURN_IF_ERROR(fit.Offer(track, *request.start - layout.Shift(*host), kRounding));
    }
  }
  // A page that shows several hosts names only one here, and so its time counts from another zero.
  if (!fit.best() && request.id) {
    const absl::StatusOr<RunSlice> near = run.FindSlice(static_cast<SliceId>(*request.id));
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
