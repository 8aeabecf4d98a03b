// One HTTP exchange, over a connection that is kept for the next.

#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_HTTP_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_HTTP_H_

#include <cstddef>
#include <map>
#include <string>

#include "absl/time/time.h"
#include "index/base/status.h"

namespace tracezoom::cloud {

// Headers, with names in lower case, or the parameters of a query.
using HttpFields = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  HttpFields headers;
  absl::string_view body;
  // A longer answer is given with `is_too_long` set, and no body.
  size_t max_answer_bytes = size_t{64} << 20;
  absl::Duration connect_timeout = absl::Seconds(10);
  // Loopback is never reached through a proxy, whatever this says.
  bool may_use_proxy = true;
  // Of the whole exchange. With zero, only a stall ends it.
  absl::Duration timeout;
  // The file of certificate authorities to trust. It beats CURL_CA_BUNDLE and SSL_CERT_FILE.
  std::string ca_bundle;
};

struct HttpResponse {
  int status = 0;
  HttpFields headers;
  std::string body;
  bool is_too_long = false;

  bool ok() const { return status >= 200 && status < 300; }
  // Empty if there is none.
  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

// Follows no redirect. Fails with kUnavailable if there was no connection, with kAborted if it
// broke, and otherwise for a cause that trying again will not cure. Thread-safe.
absl::StatusOr<HttpResponse> SendHttp(const HttpRequest& request);

// Percent-encodes all but letters, digits, "-._~" and the characters in `keep`.
std::string UrlEncode(absl::string_view text, absl::string_view keep = "");
// Takes "+" as a space.
std::string UrlDecode(absl::string_view text);
// "a=1&b=2", in order of name.
std::string QueryString(const HttpFields& parameters);

// `address` with "http://" before it unless it has a scheme, and without a final "/".
std::string EndpointUrl(absl::string_view address);

// The parts of "scheme://authority/path?query".
struct UrlParts {
  explicit UrlParts(absl::string_view url);

  absl::string_view authority;
  absl::string_view path;
  absl::string_view query;
};

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_HTTP_H_
