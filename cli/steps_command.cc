#include "cli/query_flags.h"
#include "cli/run_command.h"
#include "query/analysis/steps.h"

namespace tracezoom {
namespace {

void PrintSteps(const api::Steps& steps) {
  if (steps.total() == 0) {
    return Print("No steps were found. --step REGEX takes slices with such names as the steps.\n");
  }
  TextTable table(
      {"STEP", "HOST", ">START", ">DURATION", ">COMPUTE", ">EXPOSED COMM", ">IDLE", ""});
  for (const api::Step& step : steps.steps()) {
    for (const api::HostStep& host : step.hosts()) {
      const auto part = [&](Picos time) { return host.has_idle_ps() ? ReadableTime(time) : "-"; };
      table.AddRow({step.name(), host.host(), ReadableTime(host.start_ps()),
                    ReadableTime(host.dur_ps()), part(host.compute_ps()),
                    part(host.exposed_communication_ps()), part(host.idle_ps()),
                    host.is_straggler() ? "straggler" : ""});
    }
  }
  Print(Counted(steps.total(), "step") + "\n");
  if (!table.empty()) Print(table.ToString());
  if (steps.has_next_offset()) PrintNextPage("--offset", steps.next_offset());
}

class StepsCommand : public RunCommand {
  void DeclareMore(Arguments& arguments) override {
    DeclareWindow(arguments);
    arguments.Add("--step", request_.step,
                  "An RE2 pattern: slices with such names are the steps, not those recorded");
    arguments.Add("--communication", request_.communication,
                  "An RE2 pattern for the names of communication; by default NCCL's and XLA's");
    arguments.Add("--times_only", request_.times_only, "List the steps without splitting them");
    page_.Declare(arguments, "steps", "100");
  }

  absl::Status Ask(const Run& run) override {
    request_.scope = scope();
    request_.page = page_.Get(request_.page.limit);
    return Show(QuerySteps(run, request_), PrintSteps);
  }

  PageFlags page_;
  StepsRequest request_;
};

}  // namespace

std::unique_ptr<Command> MakeStepsCommand() { return std::make_unique<StepsCommand>(); }

}  // namespace tracezoom
