#include "ingest/capture/host_capture.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace tracezoom {
namespace {

Millis PauseAfter(uint32_t failures) { return std::min(failures, 10U) * Millis(250); }

}  // namespace

absl::Status HostCapture::CaptureOnce() {
  return Retry([&] {
    TZ_ASSIGN_OR_RETURN(const std::string path, client_.Profile(context_.session, [&] {
      SetState(api::Capture::RECORDING);
    }));
    return Index(path);
  });
}

absl::Status HostCapture::CaptureWorkers() {
  const Session& session = context_.session;
  absl::Status status = Retry(
      [&] { return client_.NewSession(session, [&] { SetState(api::Capture::RECORDING); }); });
  // Even a master that reports an error may have left the profiles of some workers.
  const std::vector<std::string> paths = session.FindProfiles();
  if (paths.empty()) return status.ok() ? SavedElsewhereError(session.folder()) : status;
  for (const std::string& path : paths) status.Update(InContext(BaseName(path), Index(path)));

  // A master may name itself among the workers, and yet record nothing.
  const auto& workers = context_.plan.workers;
  const size_t expected = workers.size() - std::ranges::count(workers, client_.address());
  if (!status.ok() || paths.size() >= expected) return status;
  return absl::NotFoundError(
      absl::StrCat("only ", paths.size(), " of its ", expected, " workers left a profile."));
}

absl::Status HostCapture::Retry(const std::function<absl::Status()>& attempt) {
  const CapturePlan& plan = context_.plan;
  absl::Status status;
  for (uint32_t number = 1;; ++number) {
    if (connection_.ok()) {
      status = context_.stop.finish.stop_requested() ? StoppedEarlyError() : attempt();
    } else {
      // Why a host went away says more than that it is still away.
      if (OutcomeOf(status) != api::Capture::UNREACHABLE) status = connection_;
      if (plan.wait_for_server) return status;
    }
    const bool outlasts = plan.follow && OutcomeOf(status) == api::Capture::TIMED_OUT;
    if (!(IsWorthRetrying(status) || outlasts) || number >= plan.attempts) return status;
    if (context_.stop.finish.stop_requested()) return status;
    context_.report.NoteFailure(number_, status);
    if (!SleepUntil(After(PauseAfter(number)), context_.stop.finish)) return status;
    Connect();
  }
}

absl::Status HostCapture::Index(const std::string& path) {
  SetState(api::Capture::SAVING);
  TZ_ASSIGN_OR_RETURN(const IndexedProfile profile,
                      context_.store.Index(path, {}, context_.stop.abandon));
  context_.report.AddFile(number_, profile);
  return absl::OkStatus();
}

}  // namespace tracezoom
