#ifndef TRACEZOOM_INGEST_CAPTURE_HOST_CAPTURE_H_
#define TRACEZOOM_INGEST_CAPTURE_HOST_CAPTURE_H_

#include <functional>
#include <string>

#include "ingest/capture/profile_store.h"
#include "ingest/capture/profiler_client.h"
#include "ingest/capture/report.h"

namespace tracezoom {

// What the hosts of one capture share.
struct CaptureContext {
  const CapturePlan& plan;
  const Session& session;
  const ProfileStore& store;
  CaptureReport& report;
  StopTokens stop;
};

// One host's part in a capture, with its retries. Not thread-safe.
class HostCapture {
 public:
  // `number` is the host's place in the plan and in the report.
  HostCapture(const CaptureContext& context, size_t number)
      : context_(context),
        number_(number),
        client_(context.plan.hosts[number], context.plan, context.stop) {}

  // Comes before the others, and apart from them so that all hosts can begin together.
  void Connect() { connection_ = client_.Connect(); }

  // Records one profile, and indexes it.
  absl::Status CaptureOnce();
  // Has the host capture the plan's workers, and indexes what they leave.
  absl::Status CaptureWorkers();

  // Calls `attempt` while connected, until it ends in a way that is not worth retrying.
  absl::Status Retry(const std::function<absl::Status()>& attempt);

  ProfilerClient& client() { return client_; }
  const CaptureContext& context() const { return context_; }
  size_t number() const { return number_; }
  void SetState(CaptureState state) const { context_.report.SetState(number_, state); }

 private:
  absl::Status Index(const std::string& path);

  const CaptureContext& context_;
  const size_t number_;
  ProfilerClient client_;
  absl::Status connection_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_HOST_CAPTURE_H_
