#include "ingest/indexing/capture_warnings.h"

#include <sys/utsname.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "index/base/text.h"
#include "index/storage/local_facts.h"
#include "index/storage/path.h"
#include "index/storage/storage.h"
#include "ingest/indexing/run_source.h"

namespace tracezoom {
namespace {

constexpr Finding kCaptureInterrupted{
    Finding::kWarning, "capture_interrupted",
    "The process that recorded this run ended without finishing it, so its last piece is lost."};
constexpr Finding kCaptureAbandoned{
    Finding::kWarning, "capture_abandoned",
    "The process that recorded this run ended without finishing it, and the job may still be "
    "recording into its own memory. Stop the run, or capture from the job again, to end that."};
constexpr absl::string_view kCaptureLostHosts = "capture_lost_hosts";
// A pod's hosts tend to fail for one cause.
constexpr int kMaxLostHostsNamed = 4;

}  // namespace

std::string MachineName() {
  utsname names{};
  return uname(&names) == 0 ? ToValidUtf8(names.nodename) : "";
}

absl::StatusOr<stored::LiveRun> ReadLiveRunFile(const std::string& folder) {
  const std::string path = JoinPath(folder, kLiveRunName);
  TZ_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  stored::LiveRun run;
  // The file of a run that ended properly with no piece is removed.
  if (!run.ParseFromString(bytes) ||
      (run.hosts().empty() && !run.is_recording() && !run.was_interrupted())) {
    return absl::DataLossError(absl::StrCat(path, " is damaged"));
  }
  const bool is_lock_visible =
      !IsUrl(folder) && !run.locked_on().empty() && run.locked_on() == MachineName();
  // A writer that has just ended properly has also written the file again.
  if (run.is_recording() && is_lock_visible && !IsLocked(folder) &&
      ReadFile(path).value_or("") == bytes) {
    run.set_is_recording(false);
    run.set_was_interrupted(true);
  }
  return run;
}

void WarnOfInterruption(const stored::LiveRun& run, Diagnostics& diagnostics) {
  if (!run.was_interrupted()) return;
  diagnostics.Add(run.profilers().empty() ? kCaptureInterrupted : kCaptureAbandoned, std::nullopt);
}

void WarnOfLostHosts(const std::string& folder, Diagnostics& diagnostics) {
  const absl::StatusOr<std::string> bytes = ReadFile(JoinPath(folder, kCaptureLossesName));
  if (absl::IsNotFound(bytes.status())) return;
  stored::CaptureLosses losses;
  std::string message;
  if (bytes.ok() && losses.ParseFromString(*bytes) && !losses.hosts().empty()) {
    const int lost = losses.hosts_size();
    message = losses.hosts_asked() == 1 ? "The capture lost its job."
                                        : absl::StrCat("The capture lost ", lost, " of its ",
                                                       losses.hosts_asked(), " hosts.");
    for (int i = 0; i < std::min(lost, kMaxLostHostsNamed); ++i) {
      absl::StrAppend(&message, " ", losses.hosts(i).address(), ": ", losses.hosts(i).cause());
    }
  } else {
    message = absl::StrCat("The capture lost a host, but ", kCaptureLossesName,
                           ", which names it, cannot be read.");
  }
  diagnostics.Add({Finding::kWarning, kCaptureLostHosts, message}, std::nullopt);
}

}  // namespace tracezoom
