#include "index/storage/cloud/token_service.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "index/storage/cloud/retry.h"
#include "index/storage/path.h"

namespace tracezoom::cloud {

absl::StatusOr<Document> ExchangeForm(const std::string& url, const HttpFields& form,
                                      const CloudOptions& options, const std::string& ca_bundle) {
  const std::string body = QueryString(form);
  HttpRequest request{"POST", url, {{"content-type", "application/x-www-form-urlencoded"}}, body};
  request.ca_bundle = ca_bundle;
  TZ_ASSIGN_OR_RETURN(const HttpResponse response, SendWithRetries(request, options));
  Document answer = Document::Parse(response.body);
  if (response.ok()) return answer;
  return absl::UnauthenticatedError(absl::StrCat(UrlParts(url).authority, " refused them (HTTP ",
                                                 response.status, " ", answer["error"].text,
                                                 answer["Error"]["Code"].text, ")"));
}

MetadataLimits MetadataLimits::WithVariables(const char* timeout_name, const char* attempts_name,
                                             const CloudOptions& options) const {
  const auto positive = [&](const char* name) -> std::optional<int> {
    int number = 0;
    if (absl::SimpleAtoi(options.variable(name), &number) && number > 0) return number;
    return std::nullopt;
  };
  const std::optional<int> seconds = positive(timeout_name);
  return {seconds ? absl::Seconds(*seconds) : timeout, positive(attempts_name).value_or(attempts)};
}

absl::StatusOr<HttpResponse> AskMetadataService(HttpRequest request, MetadataLimits limits,
                                                const CloudOptions& options) {
  request.may_use_proxy = false;
  request.timeout = request.connect_timeout = limits.timeout;
  CloudOptions briefly = options;
  briefly.attempts = std::max(3, limits.attempts);
  Backoff backoff(briefly);
  for (int attempt = 1;; ++attempt) {
    absl::StatusOr<HttpResponse> outcome = SendHttp(request);
    // A service that is starting refuses at once, so attempts are about a second apart, then two.
    const bool tries_again = outcome.ok() ? backoff.WaitIfTransient(outcome)
                                          : attempt < limits.attempts &&
                                                backoff.Wait(10 * attempt * options.first_backoff);
    if (!tries_again) return outcome;
  }
}

std::optional<std::string> AskMetadataService(HttpRequest request, const CloudOptions& options) {
  absl::StatusOr<HttpResponse> outcome =
      AskMetadataService(std::move(request), {absl::Seconds(2), 3}, options);
  if (!outcome.ok() || !outcome->ok()) return std::nullopt;
  return std::move(outcome->body);
}

std::string FindProgram(const std::string& name, const CloudOptions& options) {
  if (absl::StrContains(name, '/')) return name;
  const std::string path = options.variable("PATH");
  for (const absl::string_view folder : absl::StrSplit(path, ':', absl::SkipEmpty())) {
    std::string program = JoinPath(folder, name);
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return "";
}

absl::StatusOr<std::string> ReadSecretFile(const std::string& path) {
  const std::ifstream file(path);
  if (!file) return absl::UnauthenticatedError(ErrnoError("open", path).message());
  std::ostringstream text;
  text << file.rdbuf();
  return std::string(absl::StripAsciiWhitespace(text.str()));
}

}  // namespace tracezoom::cloud
