#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_CREDENTIALS_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_CREDENTIALS_H_

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "absl/time/time.h"
#include "index/base/status.h"
#include "index/storage/cloud/cloud_options.h"

namespace tracezoom::cloud {

// Only `origin` may ever be shown.
struct Credentials {
  std::string origin;  // Where they came from. Empty if there are none.
  std::string token;   // Google's access token, or AWS's session token.
  std::string key_id;
  std::string secret;
  absl::Time expiry = absl::InfiniteFuture();

  bool operator==(const Credentials&) const = default;
};

// Each looks in the places that docs/buckets.md lists, in that order. With `offline`, it looks only
// where that needs no network and starts no program.
absl::StatusOr<Credentials> FindGoogleCredentials(const CloudOptions& options, bool offline);
absl::StatusOr<Credentials> FindAwsCredentials(const CloudOptions& options, bool offline);

// From the environment or the profile, or else us-east-1.
std::string FindAwsRegion(const CloudOptions& options);

// Keeps credentials until shortly before they expire. Thread-safe.
class CredentialCache {
 public:
  using Finder = std::function<absl::StatusOr<Credentials>()>;

  explicit CredentialCache(Finder find) : find_(std::move(find)) {}

  absl::StatusOr<Credentials> Get();
  // To be called when a service has refused `refused`. True if Get() now gives others.
  bool Renew(const Credentials& refused);

 private:
  absl::Status Find();

  const Finder find_;
  std::mutex mutex_;
  std::optional<Credentials> current_;
  absl::Time found_at_;
  absl::Time renew_at_;
};

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_CREDENTIALS_H_
