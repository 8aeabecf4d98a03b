#include "cli/command.h"

#include "cli/terminal.h"

namespace tracezoom {

// Each is defined in the file of its name.
std::unique_ptr<Command> MakeBenchCommand();
std::unique_ptr<Command> MakeCaptureCommand();
std::unique_ptr<Command> MakeDemoCommand();
std::unique_ptr<Command> MakeExportCommand();
std::unique_ptr<Command> MakeGapsCommand();
std::unique_ptr<Command> MakeGcCommand();
std::unique_ptr<Command> MakeGenerateCommand();
std::unique_ptr<Command> MakeIndexCommand();
std::unique_ptr<Command> MakeInfoCommand();
std::unique_ptr<Command> MakeQueryCommand();
std::unique_ptr<Command> MakeRunsCommand();
std::unique_ptr<Command> MakeSearchCommand();
std::unique_ptr<Command> MakeServeCommand();
std::unique_ptr<Command> MakeSliceCommand();
std::unique_ptr<Command> MakeStatsCommand();
std::unique_ptr<Command> MakeStepsCommand();
std::unique_ptr<Command> MakeTracksCommand();
std::unique_ptr<Command> MakeVerifyCommand();

std::vector<CommandEntry> AllCommands() {
  return {
      {"serve", "Serve traces over HTTP", MakeServeCommand},
      {"index", "Index traces, and all in the given folders", MakeIndexCommand},
      {"gc", "Remove stale indexes and leftovers", MakeGcCommand},
      {"capture", "Record a profile from a running job", MakeCaptureCommand},
      {"runs", "List the runs in a folder", MakeRunsCommand},
      {"info", "Show a run's size, hosts and warnings", MakeInfoCommand},
      {"tracks", "List a run's tracks", MakeTracksCommand},
      {"query", "Show a viewport", MakeQueryCommand},
      {"slice", "Show one slice with its arguments, ancestors and flows", MakeSliceCommand},
      {"search", "Find slices by name, argument, duration and place", MakeSearchCommand},
      {"stats", "Add up where the time went", MakeStatsCommand},
      {"gaps", "Show how busy each device is, and its longest idle times", MakeGapsCommand},
      {"steps", "Split each step into compute, communication and idle time", MakeStepsCommand},
      {"export", "Write part of a run as Trace Event JSON", MakeExportCommand},
      {"bench", "Time zooms and pans against an index or a server", MakeBenchCommand},
      {"verify", "Check every byte of indexes", MakeVerifyCommand},
      {"generate", "Make up a trace of any size", MakeGenerateCommand},
      {"demo", "Generate a trace, index it and serve it", MakeDemoCommand},
  };
}

int UsageError(absl::string_view message) {
  PrintError(message);
  return kExitUsage;
}

}  // namespace tracezoom
