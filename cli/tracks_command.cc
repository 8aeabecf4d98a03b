#include <limits>

#include "absl/strings/str_cat.h"
#include "cli/run_command.h"
#include "query/engine/overview.h"

namespace tracezoom {
namespace {

void PrintTracks(const api::Tracks& list) {
  TextTable table(
      {">ID", "HOST", "PROCESS", "TRACK", "KIND", ">ROWS", ">EVENTS", ">START", ">END"});
  for (const api::Track& track : list.tracks()) {
    table.AddRow({absl::StrCat(track.id()), track.host(), track.process(), track.name(),
                  track.kind(), WithCommas(track.rows()), WithCommas(track.events()),
                  ReadableTime(track.start_ps()), ReadableTime(track.end_ps())});
  }
  Print(table.ToString());
}

class TracksCommand : public RunCommand {
  absl::Status Ask(const Run& run) override {
    return Show(ListTracks(run, scope(), 0, std::numeric_limits<uint64_t>::max()), PrintTracks);
  }
};

}  // namespace

std::unique_ptr<Command> MakeTracksCommand() { return std::make_unique<TracksCommand>(); }

}  // namespace tracezoom
