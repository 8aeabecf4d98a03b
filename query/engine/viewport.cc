#include "query/engine/viewport.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/engine/prefetch.h"
#include "query/engine/row_items.h"

namespace tracezoom {
namespace {

// Lists each name once, whichever labels and pieces it comes from.
class NameList {
 public:
  explicit NameList(api::Viewport& viewport) : viewport_(viewport) {}

  absl::StatusOr<uint32_t> PlaceOf(const Piece& piece, LabelId label) {
    if (&piece != piece_) {
      piece_ = &piece;
      labels_.emplace(*piece.index);
      by_label_.clear();
    }
    const auto [known, is_new] = by_label_.try_emplace(label);
    if (!is_new) return known->second;
    TZ_ASSIGN_OR_RETURN(const LabelText text, labels_->Read(label));
    auto named = by_name_.find(text.name);
    if (named == by_name_.end()) {
      std::string& name = *viewport_.add_names();
      name = std::string(text.name);
      named = by_name_.emplace(name, by_name_.size()).first;
    }
    return known->second = named->second;
  }

 private:
  api::Viewport& viewport_;
  const Piece* piece_ = nullptr;
  std::optional<LabelReader> labels_;
  absl::flat_hash_map<LabelId, uint32_t> by_label_;
  absl::flat_hash_map<absl::string_view, uint32_t> by_name_;
};

template <typename T>
T* Extend(google::protobuf::RepeatedField<T>* column, size_t count) {
  column->Reserve(static_cast<int>(count));
  return column->AddNAlreadyReserved(static_cast<int>(count));
}

class ViewportBuilder {
 public:
  ViewportBuilder(const ViewportRequest& request, const Window& window, api::Viewport& viewport)
      : request_(request),
        window_(window),
        level_(LevelFor(window, request.resolution)),
        items_left_(std::min<uint64_t>(request.item_limit, std::numeric_limits<int>::max())),
        viewport_(viewport),
        names_(viewport) {
    viewport.set_bucket_ps(level_ == kUnmerged ? 0 : uint64_t{1} << level_);
    viewport.set_start_ps(window.start);
    viewport.set_end_ps(window.end);
  }

  absl::Status AddTrack(const Track& track) {
    const Window window = window_.ForHost(*track.host);
    if (track.kind == TrackKind::kCounter) return AddCounter(track, window);
    const RowChoice& rows = RowsOf(request_, track);
    if (rows.collapsed) {
      TZ_ASSIGN_OR_RETURN(const auto* items,
                          reader_.ReadOccupancy(track, window, level_, items_left_));
      return AddRow(track, std::nullopt, *items);
    }
    for (uint32_t row = rows.first; row < track.rows && row <= rows.last; ++row) {
      TZ_ASSIGN_OR_RETURN(const auto* items,
                          reader_.ReadRow(track, row, window, level_, items_left_));
      TZ_RETURN_IF_ERROR(AddRow(track, row, *items));
    }
    return absl::OkStatus();
  }

  absl::Status AddArrows() {
    api::Arrows& arrows = *viewport_.mutable_flows();
    std::ranges::sort(linked_, {}, &Linked::id);
    std::optional<Cursor<Link>> links;
    const Piece* piece = nullptr;
    for (const Linked& from : linked_) {
      if (std::exchange(piece, from.piece) != from.piece) {
        links.emplace(*piece->index, Series::kFlowsOut);
      }
      links->Seek(static_cast<int64_t>(from.ordinal));
      for (; !links->done() && links->front().slice == from.ordinal; links->Pop()) {
        const SliceId to = piece->IdOf(links->front().other);
        if (!std::ranges::binary_search(linked_, to, {}, &Linked::id)) continue;
        TZ_RETURN_IF_ERROR(Spend(1));
        arrows.add_from(static_cast<uint64_t>(from.id));
        arrows.add_to(static_cast<uint64_t>(to));
      }
      TZ_RETURN_IF_ERROR(links->status());
    }
    return absl::OkStatus();
  }

 private:
  // An unmerged slice that may have arrows.
  struct Linked {
    SliceId id;
    Ordinal ordinal;
    const Piece* piece;
  };

  absl::Status Spend(size_t items) {
    if (items > items_left_) {
      return absl::OutOfRangeError(
          absl::StrCat("the answer would hold more than ", request_.item_limit,
                       " items. Ask for a shorter window, a lower resolution (but not 0, which "
                       "means every slice), or fewer hosts, tracks or rows."));
    }
    items_left_ -= items;
    return absl::OkStatus();
  }

  // No `number` for a collapsed track.
  absl::Status AddRow(const Track& track, std::optional<uint32_t> number,
                      const std::vector<PieceItem>& items) {
    if (items.empty()) return absl::OkStatus();
    TZ_RETURN_IF_ERROR(Spend(items.size()));
    api::Row& row = *viewport_.add_rows();
    row.set_track(static_cast<uint64_t>(track.id));
    row.set_row(number.value_or(0));
    if (!number) row.set_collapsed(true);
    auto* start = Extend(row.mutable_start_ps(), items.size());
    auto* duration = Extend(row.mutable_dur_ps(), items.size());
    auto* count = Extend(row.mutable_count(), items.size());
    auto* busy = Extend(row.mutable_busy_ps(), items.size());
    auto* name = Extend(row.mutable_name(), items.size());
    auto* id = Extend(row.mutable_id(), items.size());
    for (const PieceItem& item : items) {
      *start++ = track.host->ToRunTime(item.start);
      *duration++ = item.duration;
      *count++ = item.count;
      *busy++ = item.busy;
      *id++ = static_cast<uint64_t>(item.id());
      TZ_ASSIGN_OR_RETURN(*name++, names_.PlaceOf(*item.piece, item.label));
      if (request_.with_flows && number && item.count == 1 && item.may_have_links) {
        linked_.push_back({item.id(), item.ordinal, item.piece});
      }
    }
    return absl::OkStatus();
  }

  absl::Status AddCounter(const Track& track, const Window& window) {
    TZ_ASSIGN_OR_RETURN(const auto items, reader_.ReadCounter(track, window, level_, items_left_));
    TZ_ASSIGN_OR_RETURN(const std::optional<Sample> initial, SampleInForce(track, window.start));
    if (items.empty() && !initial) return absl::OkStatus();
    TZ_RETURN_IF_ERROR(Spend(items.size()));
    api::Counter& counter = *viewport_.add_counters();
    counter.set_track(static_cast<uint64_t>(track.id));
    if (initial) counter.set_initial(initial->value);
    for (const CounterItem& item : items) {
      counter.add_start_ps(track.host->ToRunTime(item.start));
      counter.add_min(item.min.value);
      counter.add_max(item.max.value);
      counter.add_last(item.last.value);
      counter.add_count(item.count);
    }
    return absl::OkStatus();
  }

  const ViewportRequest& request_;
  const Window window_;
  const int level_;
  size_t items_left_;
  api::Viewport& viewport_;
  NameList names_;
  RowItemReader reader_;
  std::vector<Linked> linked_;
};

}  // namespace

absl::StatusOr<RowChoice> RowChoice::Parse(absl::string_view text) {
  RowChoice rows{.collapsed = text == "collapsed"};
  if (rows.collapsed) return rows;
  const std::vector<absl::string_view> bounds = absl::StrSplit(text, '-');
  if (bounds.size() <= 2 && absl::SimpleAtoi(bounds.front(), &rows.first) &&
      (bounds.back().empty() || absl::SimpleAtoi(bounds.back(), &rows.last)) &&
      rows.first <= rows.last) {
    return rows;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("\"", text, "\" is no range of rows, such as 3, 0-39, 40- or collapsed"));
}

absl::StatusOr<api::Viewport> QueryViewport(const Run& run, const ViewportRequest& request) {
  TZ_ASSIGN_OR_RETURN(const Window window, ResolveWindow(run, request.scope));
  TZ_ASSIGN_OR_RETURN(const std::vector<const Track*> tracks, ResolveTracks(run, request.scope));
  PrefetchViewport(tracks, request, window);
  api::Viewport viewport;
  ViewportBuilder builder(request, window, viewport);
  for (const Track* track : tracks) TZ_RETURN_IF_ERROR(builder.AddTrack(*track));
  if (request.with_flows) TZ_RETURN_IF_ERROR(builder.AddArrows());
  return viewport;
}

}  // namespace tracezoom
