#include <array>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "query/analysis/stats/grouping.h"
#include "query/analysis/stats/piece_sums.h"
#include "query/base/choice.h"
#include "query/method/respond.h"
#include "query/scan/selection.h"
#include "query/work/table/chained_slices.h"
#include "query/work/table/replay_notes.h"

namespace tracezoom {
namespace {

enum class StatsSort { kTotal, kSelf, kCount, kMin, kMean, kMax };
constexpr auto NamesOf(StatsSort) {
  return std::array{"total", "self", "count", "min", "mean", "max"};
}

WidePicos SortValue(const Figures& figures, StatsSort sort) {
  const std::array<WidePicos, NamesOf(StatsSort{}).size()> values = {
      figures.total, figures.self, figures.count, figures.min, figures.mean(), figures.max};
  return values[static_cast<size_t>(sort)];
}

// In the order of the answer.
struct RankedGroup {
  WidePicos value;
  GroupSum sum;
  Percentiles percentiles;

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

void SetFigures(const GroupSum& sum, WidePicos self_of_kind, api::Group& group) {
  SetSums(sum.kind, sum.figures, group);
  group.set_min_ps(sum.figures.min);
  group.set_mean_ps(sum.figures.mean());
  group.set_max_ps(sum.figures.max);
  if (self_of_kind > 0) {
    group.set_share(static_cast<double>(sum.figures.self) / static_cast<double>(self_of_kind));
  }
  if (sum.longest) group.set_id(static_cast<uint64_t>(sum.longest.id));
  if (sum.arg.count > 0) group.set_sum(static_cast<double>(sum.arg.sum));
  if (sum.arg.time_ps > 0) {
    group.set_rate(static_cast<double>(sum.arg.sum * kSecond / sum.arg.time_ps));
  }
}

// The groups in the order of the answer, from which the page is read as it is sent.
struct GroupList {
  GroupList(const api::StatsRequest& request, const QueryContext& context)
      : request(request), sorter(context) {}

  const api::StatsRequest request;
  std::vector<Grouping> groupings;  // One or two.
  std::shared_ptr<RunSteps> steps;
  WorkNotes notes;
  std::array<KindSum, kSliceKinds> kinds;
  Sorter<RankedGroup> sorter;
  SortedStream<RankedGroup> groups;

  absl::StatusOr<GroupTitle> Title(const Grouping& grouping, const GroupSum& sum,
                                   const GroupMark& mark, api::Group& group) const {
    Grouper grouper(grouping, *sum.member.piece);
    TZ_ASSIGN_OR_RETURN(GroupTitle title, grouper.TitleOf(sum.member, mark));
    if (title.track) group.set_track(static_cast<uint64_t>(*title.track));
    return title;
  }

  absl::Status Describe(const RankedGroup& ranked, api::Group& group) const {
    const GroupSum& sum = ranked.sum;
    TZ_ASSIGN_OR_RETURN(GroupTitle title, Title(groupings[0], sum, sum.marks[0], group));
    group.set_name(std::move(title.text));
    if (title.is_number) group.set_name_is_number(true);
    if (groupings.size() > 1) {
      TZ_ASSIGN_OR_RETURN(GroupTitle then, Title(groupings[1], sum, sum.marks[1], group));
      group.set_then(std::move(then.text));
      if (then.is_number) group.set_then_is_number(true);
    }
    SetFigures(sum, kinds[static_cast<size_t>(sum.kind)].figures.self, group);
    if (groupings.size() == 1 && groupings[0].by == Grouping::By::kLauncher)
      group.set_calls(sum.calls);
    if (request.percentiles()) {
      group.set_p50_ps(ranked.percentiles[0]);
      group.set_p90_ps(ranked.percentiles[1]);
      group.set_p99_ps(ranked.percentiles[2]);
    }
    return absl::OkStatus();
  }

  absl::Status DescribeNext(const QueryContext& context, api::Group& described) {
    for (; !groups.done(); groups.Pop()) {
      const RankedGroup group = groups.front();
      KindSum& kind = kinds[static_cast<size_t>(group.sum.kind)];
      if (kind.passed % kBlockEvents == 0) TZ_RETURN_IF_ERROR(context.CheckWanted());
      if (!Page::Of(request).Holds(kind.passed++)) continue;
      groups.Pop();
      return Describe(group, described);
    }
    TZ_RETURN_IF_ERROR(groups.status());
    return absl::InternalError("a row was asked for beyond the last");
  }
};

absl::Status RankGroups(const Summing& summing, const QueryContext& context, GroupList& list) {
  SortedStream<GroupDuration> durations;
  if (summing.durations != nullptr) {
    TZ_ASSIGN_OR_RETURN(durations, summing.durations->Finish());
  }
  TZ_ASSIGN_OR_RETURN(const StatsSort sort, ParseChoice<StatsSort>(list.request.sort()));
  TZ_RETURN_IF_ERROR(summing.table.Finish([&](const GroupSum& sum) -> absl::Status {
    KindSum& kind = list.kinds[static_cast<size_t>(sum.kind)];
    kind.figures.Add(sum.figures);
    ++kind.groups;
    TZ_ASSIGN_OR_RETURN(const Percentiles percentiles,
                        TakePercentiles(durations, sum.figures.count, context));
    return list.sorter.Add({SortValue(sum.figures, sort), sum, percentiles});
  }));
  TZ_ASSIGN_OR_RETURN(list.groups, list.sorter.Finish());
  return absl::OkStatus();
}

absl::Status SumAndRank(const Selection& selection, const QueryContext& context, GroupList& list) {
  GroupTable table(context);
  Sorter<GroupDuration> durations(context);
  const Summing summing{table, list.groupings, list.request.sum(), list.steps.get(),
                        list.request.percentiles() ? &durations : nullptr};
  TZ_RETURN_IF_ERROR(SumSlices(selection, summing, context));
  return RankGroups(summing, context, list);
}

absl::StatusOr<Reply> ReplyWith(const std::shared_ptr<GroupList>& list, const Window& window,
                                const QueryContext& context) {
  const Page page = Page::Of(list->request);
  api::Stats head;
  head.set_group_by(list->groupings[0].ToString());
  if (list->groupings.size() > 1) head.set_then_by(list->groupings[1].ToString());
  if (!list->request.sum().empty()) head.set_sum(list->request.sum());
  head.set_start_ps(window.start);
  head.set_end_ps(window.end);
  list->notes.WriteTo(*head.mutable_notes());
  uint64_t rows = 0;
  for (size_t number = 0; number < kSliceKinds; ++number) {
    const KindSum& kind = list->kinds[number];
    if (kind.groups == 0) continue;
    api::KindTotal& total = *head.add_kinds();
    SetSums(static_cast<SliceKind>(number), kind.figures, total);
    total.set_groups(kind.groups);
    if (page.IsFollowed(kind.groups)) head.set_next_offset(page.offset + page.limit);
    rows += page.RowsOf(kind.groups);
  }
  return Reply::OfRows(head, rows, [list, &context](uint64_t, api::Stats& part) {
    return list->DescribeNext(context, *part.add_names());
  });
}

}  // namespace

absl::StatusOr<Reply> Respond(const api::StatsRequest& request, const MethodContext& given) {
  const auto list = std::make_shared<GroupList>(request, given.query);
  std::vector<Grouping>& groupings = list->groupings;
  TZ_ASSIGN_OR_RETURN(groupings.emplace_back(), Grouping::Parse("group_by", request.group_by()));
  if (!request.then_by().empty()) {
    TZ_ASSIGN_OR_RETURN(groupings.emplace_back(), Grouping::Parse("then_by", request.then_by()));
  }
  api::Filter filter = request.filter();
  if (filter.kind().empty() && std::ranges::any_of(groupings, &Grouping::is_for_work)) {
    filter.add_kind(NameOf(SliceKind::kDevice));
  }
  TZ_ASSIGN_OR_RETURN(const Selection selection, SelectSlices(given.run(), filter));
  if (std::ranges::count(groupings, Grouping::By::kStep, &Grouping::by) > 0) {
    TZ_ASSIGN_OR_RETURN(list->steps, RunSteps::Make(given.run(), HostsOf(filter.scope()),
                                                    {request.step()}, given.query));
  } else if (!request.step().empty()) {
    return absl::InvalidArgumentError(
        "step says which slices are steps, so it needs group_by or then_by to be step");
  }
  TZ_RETURN_IF_ERROR(SumAndRank(selection, given.query, *list));
  if (std::ranges::any_of(groupings, &Grouping::follows_chain)) {
    TZ_ASSIGN_OR_RETURN(list->notes, ReadReplayNotes(selection, given.query));
  }
  return ReplyWith(list, selection.window(), given.query);
}

}  // namespace tracezoom
