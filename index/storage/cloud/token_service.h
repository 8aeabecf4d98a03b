// What the two clouds have in common in how they hand out credentials.

#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_TOKEN_SERVICE_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_TOKEN_SERVICE_H_

#include <optional>
#include <string>

#include "index/storage/cloud/cloud_options.h"
#include "index/storage/cloud/document.h"
#include "index/storage/cloud/http.h"

namespace tracezoom::cloud {

// Posts `form`, and gives the answer. An error tells the service's reason and nothing of the form.
absl::StatusOr<Document> ExchangeForm(const std::string& url, const HttpFields& form,
                                      const CloudOptions& options,
                                      const std::string& ca_bundle = "");

// How long to wait for a metadata service that does not answer.
struct MetadataLimits {
  // Takes the seconds and the attempts from these variables, where they hold positive numbers.
  MetadataLimits WithVariables(const char* timeout_name, const char* attempts_name,
                               const CloudOptions& options) const;

  absl::Duration timeout;  // Of each attempt.
  int attempts;
};

// Asks a service on the machine's own link, which most machines lack: so the wait is short, and no
// proxy is used. A service that says it is busy is asked at least three times. Fails as SendHttp().
absl::StatusOr<HttpResponse> AskMetadataService(HttpRequest request, MetadataLimits limits,
                                                const CloudOptions& options);
// The same, three times for two seconds each. Gives the body of a successful answer.
std::optional<std::string> AskMetadataService(HttpRequest request, const CloudOptions& options);

// Where the program `name` is on the PATH, or "" if it is not. A name with a "/" is given as it is.
std::string FindProgram(const std::string& name, const CloudOptions& options);

// A local file that holds a secret, without the space around it.
absl::StatusOr<std::string> ReadSecretFile(const std::string& path);

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_TOKEN_SERVICE_H_
