#include "cli/query_flags.h"
#include "cli/run_command.h"
#include "query/analysis/search.h"

namespace tracezoom {
namespace {

void PrintMatches(const Run& run, const api::Matches& found) {
  TextTable table({">ID", ">START", ">DURATION", "TRACK", "NAME"});
  for (const api::Slice& slice : found.matches()) {
    const std::string host = run.hosts().size() > 1 ? slice.host() + " / " : "";
    table.AddRow({absl::StrCat(slice.id()), StartText(slice.start_ps()),
                  ReadableTime(slice.dur_ps()),
                  absl::StrCat(host, slice.process(), " / ", slice.track_name()), slice.name()});
  }
  Print(absl::StrCat(WithCommas(found.total()), found.total() == 1 ? " match\n" : " matches\n"));
  if (!table.empty()) Print(table.ToString());
  if (found.has_next_after()) PrintNextPage("--after", found.next_after());
}

class SearchCommand : public RunCommand {
  void DeclareMore(Arguments& arguments) override {
    filter_.Declare(arguments);
    DeclareWindow(arguments);
    AddChoice(arguments, "--order", request_.order, "How to list the matches");
    const auto parse_after = [this](const std::string& text) -> absl::Status {
      TZ_ASSIGN_OR_RETURN(request_.after, ParseSliceId(text));
      return absl::OkStatus();
    };
    arguments.AddParsed("--after", "ID", parse_after, "List only what follows this slice");
    arguments.Add("--from", request_.from,
                  "List only what starts from this time on; in reverse order, before it");
    page_.Declare(arguments, "matches", "100");
  }

  absl::Status Ask(const Run& run) override {
    TZ_ASSIGN_OR_RETURN(request_.filter, filter_.Get(scope()));
    request_.page = page_.Get(request_.page.limit);
    return Show(Search(run, request_),
                [&](const api::Matches& found) { PrintMatches(run, found); });
  }

  FilterFlags filter_;
  PageFlags page_;
  SearchRequest request_;
};

}  // namespace

std::unique_ptr<Command> MakeSearchCommand() { return std::make_unique<SearchCommand>(); }

}  // namespace tracezoom
