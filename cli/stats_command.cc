#include "absl/strings/ascii.h"
#include "cli/query_flags.h"
#include "cli/run_command.h"
#include "query/analysis/stats.h"

namespace tracezoom {
namespace {

constexpr uint64_t kGroupsInTable = 20;

void PrintStats(const api::Stats& stats) {
  if (stats.kinds().empty()) return Print("No slice matches.\n");
  for (const api::KindTotal& kind : stats.kinds()) {
    TextTable table({">COUNT", ">TOTAL", ">SELF", ">SHARE", ">MIN", ">MEAN", ">MAX",
                     absl::AsciiStrToUpper(stats.group_by())});
    for (const api::Group& group : stats.names()) {
      if (group.kind() != kind.kind()) continue;
      table.AddRow({WithCommas(group.count()), ReadableTime(SumIn(group.total_ps())),
                    ReadableTime(SumIn(group.self_ps())), Percent(group.share()),
                    ReadableTime(group.min_ps()), ReadableTime(group.mean_ps()),
                    ReadableTime(group.max_ps()), group.name().empty() ? "(none)" : group.name()});
    }
    Print(absl::StrCat(&kind == &stats.kinds(0) ? "" : "\n", kind.kind(), ": ",
                       Counted(kind.count(), "slice"), " in ", Counted(kind.groups(), "group"),
                       ", ", ReadableTime(SumIn(kind.self_ps())), " of self time\n"));
    if (!table.empty()) Print(table.ToString("  "));
  }
}

class StatsCommand : public RunCommand {
  void DeclareMore(Arguments& arguments) override {
    filter_.Declare(arguments);
    DeclareWindow(arguments);
    const auto parse_grouping = [this](const std::string& text) -> absl::Status {
      TZ_ASSIGN_OR_RETURN(request_.grouping, Grouping::Parse(text));
      return absl::OkStatus();
    };
    arguments.AddParsed(
        "--group_by", "WORD", parse_grouping,
        "name (the default), category, host, track, arg:KEY, or launcher for the host op");
    AddChoice(arguments, "--sort", request_.sort, "List the greatest first");
    page_.Declare(arguments, "groups of each kind", "20, or 100000 as JSON or CSV");
    arguments.Add("--csv", csv_, "Print CSV");
  }

  absl::Status Ask(const Run& run) override {
    if (csv_ && wants_json()) return absl::InvalidArgumentError("give --csv or --json, not both");
    TZ_ASSIGN_OR_RETURN(request_.filter, filter_.Get(scope()));
    request_.page = page_.Get(csv_ || wants_json() ? Page::kMaxLimit : kGroupsInTable);
    const absl::StatusOr<api::Stats> answer = QueryStats(run, request_);
    TZ_RETURN_IF_ERROR(Show(answer, [&](const api::Stats& stats) {
      csv_ ? Print(StatsCsv(stats)) : PrintStats(stats);
    }));
    if (answer->has_next_offset()) PrintNextPage("--offset", answer->next_offset());
    return absl::OkStatus();
  }

  FilterFlags filter_;
  PageFlags page_;
  StatsRequest request_;
  bool csv_ = false;
};

}  // namespace

std::unique_ptr<Command> MakeStatsCommand() { return std::make_unique<StatsCommand>(); }

}  // namespace tracezoom
