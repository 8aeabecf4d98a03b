#include <limits>

#include "absl/strings/str_cat.h"
#include "cli/run_command.h"
#include "query/engine/viewport.h"

namespace tracezoom {
namespace {

void PrintHeading(const Run& run, uint64_t id) {
  const Track& track = **run.FindTrack(static_cast<TrackId>(id));
  const std::string host = run.hosts().size() > 1 ? track.host->name + " / " : "";
  Print(absl::StrCat("\ntrack ", id, ": ",
                     Printable(absl::StrCat(host, track.process_name(), " / ", track.name())),
                     "\n"));
}

void PrintRows(const Run& run, const api::Viewport& viewport) {
  for (auto row = viewport.rows().begin(); row != viewport.rows().end();) {
    const uint64_t track = row->track();
    TextTable table({">ROW", ">START", ">DURATION", ">COUNT", ">BUSY", ">ID", "NAME"});
    for (; row != viewport.rows().end() && row->track() == track; ++row) {
      for (int i = 0; i < row->id_size(); ++i) {
        table.AddRow({row->collapsed() ? "all" : absl::StrCat(row->row()),
                      DecimalTime(row->start_ps(i), kMicrosecond) + " us",
                      ReadableTime(row->dur_ps(i)), WithCommas(row->count(i)),
                      ReadableTime(row->busy_ps(i)), absl::StrCat(row->id(i)),
                      viewport.names(static_cast<int>(row->name(i)))});
      }
    }
    PrintHeading(run, track);
    Print(table.ToString("  "));
  }
}

void PrintCounters(const Run& run, const api::Viewport& viewport) {
  for (const api::Counter& counter : viewport.counters()) {
    TextTable table({">START", ">COUNT", ">MIN", ">MAX", ">LAST"});
    if (counter.has_initial()) table.AddRow({"in force", "", "", "", ArgText(counter.initial())});
    for (int i = 0; i < counter.count_size(); ++i) {
      table.AddRow({DecimalTime(counter.start_ps(i), kMicrosecond) + " us",
                    WithCommas(counter.count(i)), ArgText(counter.min(i)), ArgText(counter.max(i)),
                    ArgText(counter.last(i))});
    }
    PrintHeading(run, counter.track());
    Print(table.ToString("  "));
  }
}

void PrintViewport(const Run& run, const api::Viewport& viewport) {
  Print(absl::StrCat(
      ReadableTime(viewport.start_ps()), " to ", ReadableTime(viewport.end_ps()), ", ",
      viewport.bucket_ps() == 0 ? "every slice"
                                : "in buckets of " + ReadableTime(viewport.bucket_ps()),
      "\n"));
  PrintRows(run, viewport);
  PrintCounters(run, viewport);
  if (!viewport.has_flows()) return;
  TextTable arrows({">FROM", ">TO"});
  for (int i = 0; i < viewport.flows().from_size(); ++i) {
    arrows.AddRow({absl::StrCat(viewport.flows().from(i)), absl::StrCat(viewport.flows().to(i))});
  }
  Print("\nflows\n" + arrows.ToString("  "));
}

class QueryCommand : public RunCommand {
  void DeclareMore(Arguments& arguments) override {
    constexpr int64_t kLarge = std::numeric_limits<int32_t>::max();
    DeclareWindow(arguments);
    arguments.Add("--resolution", resolution_, 0, std::numeric_limits<int64_t>::max(),
                  "About how many buckets span the window; 0 for every slice");
    const auto parse_rows = [this](const std::string& text) -> absl::Status {
      TZ_ASSIGN_OR_RETURN(request_.rows, RowChoice::Parse(text));
      return absl::OkStatus();
    };
    arguments.AddParsed("--rows", "RANGE", parse_rows,
                        "Which rows of each track: 3, 0-39, 40-, or collapsed for its occupancy");
    arguments.Add("--flows", request_.with_flows, "Add the arrows between unmerged slices");
    arguments.Add("--max_items", item_limit_, 1, kLarge, "Refuse an answer with more items");
  }

  absl::Status Ask(const Run& run) override {
    request_.scope = scope();
    request_.resolution = resolution_;
    request_.item_limit = item_limit_;
    return Show(QueryViewport(run, request_),
                [&](const api::Viewport& viewport) { PrintViewport(run, viewport); });
  }

  ViewportRequest request_;
  int64_t resolution_ = ViewportRequest::kDefaultResolution;
  int64_t item_limit_ = ViewportRequest::kDefaultItemLimit;
};

}  // namespace

std::unique_ptr<Command> MakeQueryCommand() { return std::make_unique<QueryCommand>(); }

}  // namespace tracezoom
