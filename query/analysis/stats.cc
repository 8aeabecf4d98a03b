#include "query/analysis/stats.h"

#include <tuple>

#include "query/analysis/choice.h"
#include "query/analysis/piece_sums.h"

namespace tracezoom {
namespace {

WidePicos SortValue(const Figures& figures, StatsSort sort) {
  const std::array<WidePicos, NamesOf(StatsSort{}).size()> values = {
      figures.total, figures.self, figures.count, figures.min, figures.mean(), figures.max};
  return values[static_cast<size_t>(sort)];
}

// In the order of the answer.
struct RankedGroup {
  WidePicos value;
  GroupSum sum;

  bool operator<(const RankedGroup& other) const {
    if (sum.kind != other.sum.kind) return sum.kind < other.sum.kind;
    if (value != other.value) return value > other.value;
    return std::tie(sum.initials, sum.key) < std::tie(other.sum.initials, other.sum.key);
  }
};

struct KindSum {
  Figures figures;
  uint64_t groups = 0;
  uint64_t passed = 0;  // In listing them.
};

template <typename Message>
void SetSums(SliceKind kind, const Figures& figures, Message& message) {
  message.set_kind(NameOf(kind));
  message.set_count(figures.count);
  message.set_total_ps(DecimalTime(figures.total, 1));
  message.set_self_ps(DecimalTime(figures.self, 1));
}

absl::Status Describe(const GroupSum& sum, const Grouping& grouping, WidePicos self_of_kind,
                      api::Group& group) {
  Grouper grouper(grouping, *sum.member.piece);
  TZ_ASSIGN_OR_RETURN(const absl::string_view name, grouper.GroupName(sum.member));
  group.set_name(std::string(name));
  SetSums(sum.kind, sum.figures, group);
  group.set_min_ps(sum.figures.min);
  group.set_mean_ps(sum.figures.mean());
  group.set_max_ps(sum.figures.max);
  if (self_of_kind > 0) {
    group.set_share(static_cast<double>(sum.figures.self) / static_cast<double>(self_of_kind));
  }
  if (grouping.by == Grouping::By::kTrack) {
    group.set_track(static_cast<uint64_t>(sum.member.track().id));
  }
  return absl::OkStatus();
}

absl::Status ListGroups(GroupTable& table, const StatsRequest& request, const QueryContext& context,
                        api::Stats& answer) {
  std::array<KindSum, kSliceKinds> kinds;
  ExternalSorter<RankedGroup> ranked(context.memory_bytes / 3, context.scratch_folder);
  TZ_RETURN_IF_ERROR(table.Finish([&](const GroupSum& sum) {
    KindSum& kind = kinds[static_cast<size_t>(sum.kind)];
    kind.figures.Add(sum.figures);
    ++kind.groups;
    return ranked.Add({SortValue(sum.figures, request.sort), sum});
  }));

  const Page& page = request.page;
  return Drain(ranked, context, [&](const RankedGroup& group) {
    KindSum& kind = kinds[static_cast<size_t>(group.sum.kind)];
    if (kind.passed == 0) {
      api::KindTotal& total = *answer.add_kinds();
      SetSums(group.sum.kind, kind.figures, total);
      total.set_groups(kind.groups);
      if (page.IsFollowed(kind.groups)) answer.set_next_offset(page.offset + page.limit);
    }
    if (!page.Holds(kind.passed++)) return absl::OkStatus();
    return Describe(group.sum, request.grouping, kind.figures.self, *answer.add_names());
  });
}

}  // namespace

absl::StatusOr<api::Stats> QueryStats(const Run& run, const StatsRequest& request,
                                      const QueryContext& context) {
  TZ_RETURN_IF_ERROR(CheckAtMost("limit", request.page.limit, Page::kMaxLimit));
  SliceFilter filter = request.filter;
  if (request.grouping.by == Grouping::By::kLauncher && filter.kinds.empty()) {
    filter.kinds = {SliceKind::kDevice};
  }
  TZ_ASSIGN_OR_RETURN(const Selection selection, Selection::Make(run, std::move(filter)));

  GroupTable table(context);
  TZ_RETURN_IF_ERROR(
      selection.ForEachPiece(context, [&](const SelectedPiece& piece, const QueryContext& share) {
        return SumPiece(selection, piece, request.grouping, share, table);
      }));

  api::Stats answer;
  answer.set_group_by(request.grouping.ToString());
  answer.set_start_ps(selection.window().start);
  answer.set_end_ps(selection.window().end);
  TZ_RETURN_IF_ERROR(ListGroups(table, request, context, answer));
  return answer;
}

}  // namespace tracezoom
