#include "query/analysis/stats/group_summer.h"

namespace tracezoom {
namespace {

constexpr size_t kGroupsInHand = 8192;
constexpr size_t kDurationsInHand = 8192;

}  // namespace

GroupSummer::GroupSummer(const Summing& summing, const Piece& piece, OrdinalSet* calls)
    : summing_(summing),
      first_(summing.groupings[0], piece),
      calls_(calls),
      annotations_(piece.index->for_scans(), IsAnnotation) {
  if (summing.groupings.size() > 1) second_.emplace(summing.groupings[1], piece);
  if (!summing.summed_arg.empty()) summed_.emplace(piece.index->for_scans(), summing.summed_arg);
}

absl::Status GroupSummer::Add(const SliceRow& row, const Slice& slice, const Cost& cost,
                              const SliceContext& context) {
  if (summing_.outside_steps != nullptr) {
    outside_steps_ += context.step == nullptr;
    if (context.step == nullptr ||
        (summing_.only_steps != nullptr && !summing_.only_steps->contains(context.step->id()))) {
      return absl::OkStatus();
    }
  }
  const GroupMarks marks = {first_.MarkOf(context, 0),
                            second_ ? second_->MarkOf(context, 1) : GroupMark()};
  TZ_ASSIGN_OR_RETURN(GroupSum* const group, FindGroup(row, slice, marks));
  group->figures.Add(Figures::Of(cost.total, cost.self));
  if (!summing_.goes_by_label()) group->longest.Add({cost.total, row.piece->IdOf(slice.ordinal)});
  if (calls_ != nullptr && group->kind == SliceKind::kDevice && context.row->has_launcher) {
    group->calls += calls_->Insert(context.row->launcher);
  }
  if (summed_) {
    TZ_ASSIGN_OR_RETURN(const ArgColumnReader::Found arg, summed_->Read(slice));
    // The value is the whole slice's, whatever the window, and so is the time.
    if (const auto number = arg.value == nullptr ? std::nullopt : NumberOf(*arg.value)) {
      group->arg.Add({*number, static_cast<double>(slice.duration), 1});
    }
  }
  if (summing_.durations == nullptr) return absl::OkStatus();
  durations_.push_back({group->key, cost.total});
  return durations_.size() < kDurationsInHand ? absl::OkStatus() : FlushDurations();
}

absl::Status GroupSummer::Flush() {
  if (outside_steps_ > 0) *summing_.outside_steps += std::exchange(outside_steps_, 0);
  TZ_RETURN_IF_ERROR(FlushGroups());
  return durations_.empty() ? absl::OkStatus() : FlushDurations();
}

absl::StatusOr<GroupSum*> GroupSummer::FindGroup(const SliceRow& row, const Slice& slice,
                                                 const GroupMarks& marks) {
  if (std::exchange(track_, row.stored) != row.stored) on_track_ = KindOnTrack(row.track());
  TZ_ASSIGN_OR_RETURN(const bool is_annotation, annotations_.Of(slice.label));
  const SliceKind kind = KindOfSlice(on_track_, is_annotation);
  TZ_ASSIGN_OR_RETURN(const uint64_t first, first_.CodeOf(row, slice, marks[0]));
  uint64_t second = 0;
  if (second_) {
    TZ_ASSIGN_OR_RETURN(second, second_->CodeOf(row, slice, marks[1]));
  }
  if (sums_.size() == kGroupsInHand) TZ_RETURN_IF_ERROR(FlushGroups());
  const auto [place, is_new] = places_.try_emplace({first, second, kind}, sums_.size());
  if (is_new) TZ_RETURN_IF_ERROR(AddGroup(row.Locate(slice), kind, marks));
  return &sums_[place->second];
}

absl::Status GroupSummer::AddGroup(const RunSlice& member, SliceKind kind,
                                   const GroupMarks& marks) {
  TZ_ASSIGN_OR_RETURN(const GroupTitle title, first_.TitleOf(member, marks[0]));
  TZ_ASSIGN_OR_RETURN(const GroupTitle then,
                      second_ ? second_->TitleOf(member, marks[1]) : GroupTitle());
  sums_.push_back(NewGroup(kind, title, then, member, marks));
  return absl::OkStatus();
}

absl::Status GroupSummer::FlushGroups() {
  TZ_RETURN_IF_ERROR(summing_.table.AddAll(sums_));
  sums_.clear();
  places_.erase(places_.begin(), places_.end());  // Unlike clear(), this keeps the map's room.
  return absl::OkStatus();
}

absl::Status GroupSummer::FlushDurations() {
  return summing_.durations->AddAll(std::exchange(durations_, {}));
}

}  // namespace tracezoom
