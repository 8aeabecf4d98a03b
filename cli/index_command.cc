#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "cli/findings.h"
#include "cli/index_flags.h"
#include "ingest/discovery.h"

namespace tracezoom {
namespace {

class IndexCommand : public Command {
  void Declare(Arguments& arguments) override {
    arguments.Add("PATH", paths_, "Traces, folders to search, or - for standard input");
    arguments.Require();
    arguments.Add("--strict", strict_, "Fail if a file needs any repair");
    index_flags_.Declare(arguments);
  }

  absl::StatusOr<int> Execute() override {
    for (const std::string& path : paths_) {
      const int before = done_ + failed_;
      const auto runs = RunFinder(index_flags_.options()).Find(path);
      for (const RunSource& run : runs.value_or(std::vector<RunSource>())) IndexRun(run);
      if (done_ + failed_ > before) continue;
      PrintError(runs.ok() ? NoProfileMessage(path) : runs.status().message());
      ++failed_;
    }
    if (failed_ == 0) return kExitSuccess;
    return done_ > 0 ? kExitPartial : kExitFailure;
  }

  void IndexRun(const RunSource& run) {
    for (const Diagnostics::Entry& entry : run.diagnostics.entries()) {
      PrintWarning(absl::StrCat(run.path, ": ", entry.message));
      if (strict_) ++failed_;
    }
    for (const HostSource& host : run.hosts) {
      for (const PieceSource& piece : host.pieces) {
        const absl::Status status = IndexFile(piece.path, host);
        if (piece.is_guess && absl::IsInvalidArgument(status)) continue;
        if (!status.ok()) PrintError(status.message());
        ++(status.ok() ? done_ : failed_);
      }
    }
  }

  absl::Status IndexFile(const std::string& path, const HostSource& host) const {
    IndexOptions options = index_flags_.options();
    options.origin = host.origin;
    const absl::Time start = absl::Now();
    IndexedTrace trace;
    {
      Progress progress;
      const ProgressBar bar("Indexing " + host.name, [&] { return progress.fraction(); });
      TZ_ASSIGN_OR_RETURN(trace, EnsureIndex(path, options, progress));
    }
    bool has_warnings = false;
    for (const stored::Finding& finding : trace.manifest.findings()) {
      if (finding.is_warning()) PrintWarning(DescribeFinding(finding, path));
      has_warnings |= finding.is_warning();
    }
    if (strict_ && has_warnings) {
      return absl::DataLossError(
          absl::StrCat(path, " has warnings, which --strict does not allow"));
    }
    Print(absl::StrFormat(
        "%s: %s on %s, %s\n", Printable(trace.folder), Counted(trace.manifest.slices(), "slice"),
        Counted(trace.manifest.tracks_size(), "track"),
        trace.was_built ? absl::StrFormat("in %.2f s", absl::ToDoubleSeconds(absl::Now() - start))
                        : "up to date"));
    return absl::OkStatus();
  }

  std::vector<std::string> paths_;
  bool strict_ = false;
  IndexFlags index_flags_;
  int done_ = 0;
  int failed_ = 0;
};

}  // namespace

std::unique_ptr<Command> MakeIndexCommand() { return std::make_unique<IndexCommand>(); }

}  // namespace tracezoom
