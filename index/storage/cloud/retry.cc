#include "index/storage/cloud/retry.h"

#include <algorithm>
#include <random>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"

namespace tracezoom::cloud {
namespace {

// An address that nobody answers at is more often wrong than busy.
constexpr int kMaxFailuresToConnect = 5;
constexpr int kMaxRetryAfterSeconds = 30;

}  // namespace

bool Backoff::WaitIfTransient(const absl::StatusOr<HttpResponse>& outcome) {
  if (!outcome.ok()) {
    if (!absl::IsUnavailable(outcome.status())) return absl::IsAborted(outcome.status()) && Wait();
    return ++failures_to_connect_ < kMaxFailuresToConnect && Wait();
  }
  const int status = outcome->status;
  if (status != 408 && status != 429 && (status < 500 || status == 501)) return false;
  int seconds = 0;
  if (!absl::SimpleAtoi(outcome->Header("retry-after"), &seconds)) seconds = 0;
  return Wait(absl::Seconds(std::min(seconds, kMaxRetryAfterSeconds)));
}

bool Backoff::Wait(absl::Duration at_least) {
  if (--attempts_left_ <= 0) return false;
  // Workers that failed together must not come back together.
  std::random_device random;
  absl::SleepFor(std::max(at_least, wait_ * std::uniform_real_distribution(0.5, 1.5)(random)));
  wait_ *= 2;
  return true;
}

absl::StatusOr<HttpResponse> SendWithRetries(const HttpRequest& request,
                                             const CloudOptions& options) {
  for (Backoff backoff(options);;) {
    absl::StatusOr<HttpResponse> outcome = SendHttp(request);
    if (!backoff.WaitIfTransient(outcome)) return outcome;
  }
}

}  // namespace tracezoom::cloud
