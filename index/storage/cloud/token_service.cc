#include "index/storage/cloud/token_service.h"

#include <fstream>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "index/storage/cloud/retry.h"

namespace tracezoom::cloud {

absl::StatusOr<Document> ExchangeForm(const std::string& url, const HttpFields& form,
                                      const CloudOptions& options) {
  const std::string body = QueryString(form);
  const HttpRequest request{
      "POST", url, {{"content-type", "application/x-www-form-urlencoded"}}, body};
  TZ_ASSIGN_OR_RETURN(const HttpResponse response, SendWithRetries(request, options));
  Document answer = Document::Parse(response.body);
  if (response.ok()) return answer;
  return absl::UnauthenticatedError(absl::StrCat(UrlParts(url).authority, " refused them (HTTP ",
                                                 response.status, " ", answer["error"].text,
                                                 answer["Error"]["Code"].text, ")"));
}

std::optional<std::string> AskMetadataService(HttpRequest request, const CloudOptions& options) {
  request.may_use_proxy = false;
  request.connect_timeout = absl::Seconds(1);
  CloudOptions briefly = options;
  briefly.attempts = 3;
  for (Backoff backoff(briefly);;) {
    absl::StatusOr<HttpResponse> outcome = SendHttp(request);
    if (outcome.ok() && outcome->ok()) return std::move(outcome->body);
    if (absl::IsUnavailable(outcome.status()) || !backoff.WaitIfTransient(outcome)) {
      return std::nullopt;
    }
  }
}

absl::StatusOr<std::string> ReadSecretFile(const std::string& path) {
  const std::ifstream file(path);
  if (!file) return absl::UnauthenticatedError(ErrnoError("open", path).message());
  std::ostringstream text;
  text << file.rdbuf();
  return std::string(absl::StripAsciiWhitespace(text.str()));
}

}  // namespace tracezoom::cloud
