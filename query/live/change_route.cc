#include "query/live/change_route.h"

#include <algorithm>
#include <memory>
#include <semaphore>

#include "ingest/capture/deadline.h"
#include "proto/api.pb.h"

namespace tracezoom {
namespace {

// Proxies tend to cut a connection that has been silent for half a minute.
constexpr uint64_t kDefaultTimeoutMs = 25'000;
constexpr uint64_t kMaxTimeoutMs = 60'000;
// Each holds one of the server's threads, which viewports need too.
constexpr int kMaxWaiting = 64;
// Polling spares the sources a way to wake us, and makes one answer of a burst of changes.
constexpr Millis kPollPeriod{50};

}  // namespace

void AddChangeRoute(std::function<uint64_t()> revision, std::stop_token stop, Router& router) {
  const auto seats = std::make_shared<std::counting_semaphore<>>(kMaxWaiting);
  router.Get("/api/v1/changes",
             [revision = std::move(revision), stop = std::move(stop),
              seats](const HttpRequest& request) -> absl::StatusOr<HttpResponse> {
               TZ_ASSIGN_OR_RETURN(const uint64_t known,
                                   request.parameters.Count("after", UINT64_MAX));
               TZ_ASSIGN_OR_RETURN(const uint64_t timeout_ms,
                                   request.parameters.Count("timeout_ms", kDefaultTimeoutMs));
               if (revision() == known) {
                 if (!seats->try_acquire()) {
                   return absl::ResourceExhaustedError("too many clients are waiting for changes");
                 }
                 const Deadline deadline = After(Millis(std::min(timeout_ms, kMaxTimeoutMs)));
                 while (revision() == known && !HasPassed(deadline) && !request.is_abandoned() &&
                        SleepUntil(After(kPollPeriod), stop)) {
                 }
                 seats->release();
               }
               api::Changes changes;
               changes.set_revision(revision());
               return MessageResponse(request, changes);
             });
}

}  // namespace tracezoom
