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
                                      const CloudOptions& options);

// Asks a service on the machine's own link, which most machines lack: so the wait is short, and no
// proxy is used. Gives the body of a successful answer.
std::optional<std::string> AskMetadataService(HttpRequest request, const CloudOptions& options);

// A local file that holds a secret, without the space around it.
absl::StatusOr<std::string> ReadSecretFile(const std::string& path);

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_TOKEN_SERVICE_H_
