#include "ingest/capture/abandoned_runs.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "index/base/parallel.h"
#include "index/storage/local_facts.h"
#include "index/storage/storage.h"
#include "ingest/capture/outcome.h"
#include "ingest/capture/profiler_client.h"
#include "ingest/indexing/capture_warnings.h"
#include "ingest/indexing/run_source.h"

namespace tracezoom {
namespace {

constexpr int kHostsReleasedAtOnce = 32;
constexpr Millis kTimeToRelease{5000};

// OK if the profiler is then not recording continuously.
absl::Status ReleaseProfiler(const std::string& profiler) {
  TZ_ASSIGN_OR_RETURN(const Address address, ParseAddress(profiler));
  const CapturePlan plan{.timeout = kTimeToRelease};
  ProfilerClient client(address, plan, {});
  TZ_RETURN_IF_ERROR(client.Connect());
  const absl::Status status = client.StopContinuous();
  const bool was_idle = absl::IsNotFound(status) || OutcomeOf(status) == api::Capture::UNSUPPORTED;
  return was_idle ? absl::OkStatus() : status;
}

// How it went for each of `profilers`.
std::vector<absl::Status> ReleaseProfilers(const std::vector<std::string>& profilers) {
  std::vector<absl::Status> outcomes(profilers.size());
  ParallelFor(profilers.size(), kHostsReleasedAtOnce, [&](size_t i) {
    outcomes[i] = InContext(profilers[i], ReleaseProfiler(profilers[i]));
    return absl::OkStatus();
  }).IgnoreError();
  return outcomes;
}

absl::Status SaveInterrupted(const std::string& folder, stored::LiveRun run,
                             const std::set<std::string>& released) {
  run.set_is_recording(false);
  run.set_was_interrupted(true);
  auto& left = *run.mutable_profilers();
  left.erase(std::remove_if(left.begin(), left.end(),
                            [&](const std::string& address) { return released.contains(address); }),
             left.end());
  return WriteFile(JoinPath(folder, kLiveRunName), run.SerializeAsString());
}

}  // namespace

void ReleaseAbandonedHosts(const std::string& root, const std::vector<Address>& hosts) {
  // A bucket has no locks, so no follower there is known to be dead.
  if (IsUrl(root)) return;
  std::set<std::string> wanted;
  for (const Address& host : hosts) wanted.insert(host.ToString());
  for (const FileInfo& session : StorageFor(root).List(root).value_or(std::vector<FileInfo>())) {
    const std::string folder = JoinPath(root, session.name);
    const absl::StatusOr<stored::LiveRun> run = ReadLiveRunFile(folder);
    if (!run.ok() || !run->was_interrupted()) continue;
    std::vector<std::string> profilers;
    std::ranges::copy_if(run->profilers(), std::back_inserter(profilers),
                         [&](const std::string& address) { return wanted.contains(address); });
    const std::vector<absl::Status> outcomes = ReleaseProfilers(profilers);
    std::set<std::string> released;
    for (size_t i = 0; i < profilers.size(); ++i) {
      if (outcomes[i].ok()) released.insert(profilers[i]);
    }
    if (!released.empty()) SaveInterrupted(folder, *run, released).IgnoreError();
  }
}

absl::Status EndAbandonedRun(const std::string& folder) {
  if (!StorageFor(folder).Stat(JoinPath(folder, kLiveRunName)).ok()) {
    return absl::FailedPreconditionError(absl::StrCat(folder, " is not a live run"));
  }
  TZ_ASSIGN_OR_RETURN(const stored::LiveRun run, ReadLiveRunFile(folder));
  if (!run.is_recording() && run.profilers().empty()) return absl::OkStatus();
  if (run.is_recording() && IsLocked(folder)) {
    return absl::FailedPreconditionError(
        "another process on the server's machine records this run. End it with Ctrl-C, or with "
        "`tracezoom capture stop` if it runs in the background.");
  }
  const std::vector<std::string> profilers(run.profilers().begin(), run.profilers().end());
  const std::vector<absl::Status> outcomes = ReleaseProfilers(profilers);
  absl::Status failure;
  std::set<std::string> released;
  for (size_t i = 0; i < profilers.size(); ++i) {
    // The job may have ended long ago, and its run must still be one that can be ended.
    if (outcomes[i].ok() || absl::IsUnavailable(outcomes[i])) {
      released.insert(profilers[i]);
    } else {
      failure.Update(outcomes[i]);
    }
  }
  TZ_RETURN_IF_ERROR(SaveInterrupted(folder, run, released));
  return failure;
}

}  // namespace tracezoom
