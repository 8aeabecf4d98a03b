#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_RETRY_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_RETRY_H_

#include "index/storage/cloud/cloud_options.h"
#include "index/storage/cloud/http.h"

namespace tracezoom::cloud {

// Decides whether to try again, for one request. Not thread-safe.
class Backoff {
 public:
  explicit Backoff(const CloudOptions& options)
      : wait_(options.first_backoff), attempts_left_(options.attempts) {}

  // If `outcome` may be better next time and attempts are left, waits and gives true.
  bool WaitIfTransient(const absl::StatusOr<HttpResponse>& outcome);
  // The same, for an outcome that the caller knows to be transient.
  bool Wait(absl::Duration at_least = absl::ZeroDuration());

 private:
  absl::Duration wait_;
  int attempts_left_;
  int failures_to_connect_ = 0;
};

absl::StatusOr<HttpResponse> SendWithRetries(const HttpRequest& request,
                                             const CloudOptions& options);

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_RETRY_H_
