#ifndef TRACEZOOM_INGEST_CAPTURE_PROFILER_CLIENT_H_
#define TRACEZOOM_INGEST_CAPTURE_PROFILER_CLIENT_H_

#include <functional>
#include <stop_token>
#include <string>

#include "ingest/capture/plan.h"
#include "ingest/capture/rpc.h"
#include "ingest/capture/session.h"

namespace tracezoom {

// The two ways to end a capture early.
struct StopTokens {
  // End the recording, and keep it.
  std::stop_token finish;
  // Wait for nothing more. Comes only with `finish`.
  std::stop_token abandon;
};

// One host's profiler. Errors are CaptureError()s, and do not name the host. Not thread-safe.
class ProfilerClient {
 public:
  // Told when the host has had the request for a moment and has not refused it: the protocol has no
  // surer sign that it is recording.
  using OnRecording = std::function<void()>;

  // `plan` must outlive the client.
  ProfilerClient(Address address, const CapturePlan& plan, StopTokens stop);

  const Address& address() const { return address_; }

  // Waits for the server if the plan says so.
  absl::Status Connect();

  // Records for the plan's duration, or until told to finish, and gives the saved trace's path.
  absl::StatusOr<std::string> Profile(const Session& session, const OnRecording& on_recording);
  // The same for the plan's workers, whose profiles this host leaves in the session's folder.
  absl::Status NewSession(const Session& session, const OnRecording& on_recording);

  // The host records from the first call until the last, however long, and even if we die.
  absl::Status StartContinuous(const Session& session);
  absl::StatusOr<std::string> Snapshot(const Session& session);
  // kNotFound if it was not recording.
  absl::Status StopContinuous();

  // A TPU's own summary of the plan's duration.
  absl::StatusOr<std::string> Monitor(int level, bool with_timestamp);

 private:
  Deadline AwaitRecording(RpcCall& call, const Session& session, const OnRecording& on_recording);
  absl::StatusOr<std::string> Receive(RpcCall& call, absl::string_view method, Deadline deadline,
                                      const Session& session);

  const Address address_;
  const CapturePlan& plan_;
  const StopTokens stop_;
  const RpcChannel channel_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_PROFILER_CLIENT_H_
