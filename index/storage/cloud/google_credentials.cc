#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "index/storage/cloud/credentials.h"
#include "index/storage/cloud/signing.h"
#include "index/storage/cloud/token_service.h"
#include "index/storage/descriptor.h"
#include "index/storage/path.h"

namespace tracezoom::cloud {
namespace {

constexpr char kTokenUrl[] = "https://oauth2.googleapis.com/token";
constexpr char kScope[] = "https://www.googleapis.com/auth/devstorage.read_write";
// gcloud does not say how long its token lasts. One that ends sooner is renewed when it is refused.
constexpr absl::Duration kGcloudLifetime = absl::Minutes(15);

absl::StatusOr<Credentials> FromTokenAnswer(const Document& answer, const std::string& origin) {
  int seconds = 0;
  if (answer["access_token"].text.empty() ||
      !absl::SimpleAtoi(answer["expires_in"].text, &seconds)) {
    return absl::UnauthenticatedError("the answer holds no access token");
  }
  return Credentials{.origin = origin,
                     .token = answer["access_token"].text,
                     .expiry = absl::Now() + absl::Seconds(seconds)};
}

// What a program prints, if it succeeds. No shell is involved.
std::optional<std::string> OutputOf(const std::string& program, std::vector<std::string> args) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  const Descriptor reader(ends[0], program);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  args.insert(args.begin(), program);
  std::vector<char*> argv(args.size() + 1);
  for (size_t i = 0; i < args.size(); ++i) argv[i] = args[i].data();
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error != 0) return std::nullopt;

  std::string output;
  char buffer[4096];
  for (ssize_t count; (count = read(reader.number(), buffer, sizeof buffer)) != 0;) {
    if (count > 0) output.append(buffer, count);
    if (count < 0 && errno != EINTR) break;
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0 ? std::optional(output) : std::nullopt;
}

std::optional<Credentials> FromGcloud(const CloudOptions& options, std::vector<std::string> args) {
  const std::string path = options.variable("PATH");
  for (const absl::string_view folder : absl::StrSplit(path, ':', absl::SkipEmpty())) {
    const std::string program = JoinPath(folder, "gcloud");
    if (access(program.c_str(), X_OK) != 0) continue;
    const std::string token(
        absl::StripAsciiWhitespace(OutputOf(program, std::move(args)).value_or("")));
    if (token.empty()) break;
    return Credentials{.origin = "gcloud", .token = token, .expiry = absl::Now() + kGcloudLifetime};
  }
  return std::nullopt;
}

absl::StatusOr<HttpFields> ServiceAccountGrant(const Document& file, const std::string& url) {
  const int64_t now = absl::ToUnixSeconds(absl::Now());
  const std::string claims = absl::StrCat(
      R"({"iss":")", absl::CEscape(file["client_email"].text), R"(","scope":")", kScope,
      R"(","aud":")", absl::CEscape(url), R"(","iat":)", now, R"(,"exp":)", now + 3600, "}");
  TZ_ASSIGN_OR_RETURN(const std::string assertion, SignJwt(claims, file["private_key"].text));
  return HttpFields{{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
                    {"assertion", assertion}};
}

absl::StatusOr<Credentials> FromFile(const std::string& path, const CloudOptions& options) {
  TZ_ASSIGN_OR_RETURN(const std::string text, ReadSecretFile(path));
  const Document file = Document::Parse(text);
  const std::string& type = file["type"].text;
  const std::string url = file["token_uri"].is_valid ? file["token_uri"].text : kTokenUrl;
  HttpFields grant;
  if (type == "service_account") {
    TZ_ASSIGN_OR_RETURN(grant, ServiceAccountGrant(file, url));
  } else if (type == "authorized_user") {
    grant["grant_type"] = "refresh_token";
    for (const char* name : {"client_id", "client_secret", "refresh_token"}) {
      grant[name] = file[name].text;
    }
  } else if (type.empty()) {
    return absl::UnauthenticatedError("it is not a Google credentials file");
  } else {
    const auto found = FromGcloud(options, {"auth", "application-default", "print-access-token"});
    if (found) return *found;
    return absl::UnauthenticatedError(absl::StrCat("the type ", type, " needs a working gcloud"));
  }
  TZ_ASSIGN_OR_RETURN(const Document answer, ExchangeForm(url, grant, options));
  return FromTokenAnswer(answer, path);
}

// "" if there is none.
std::string CredentialsFile(const CloudOptions& options) {
  if (std::string named = options.variable("GOOGLE_APPLICATION_CREDENTIALS"); !named.empty()) {
    return named;
  }
  std::string folder = options.variable("CLOUDSDK_CONFIG");
  if (folder.empty()) folder = absl::StrCat(options.variable("HOME"), "/.config/gcloud");
  const std::string path = JoinPath(folder, "application_default_credentials.json");
  return access(path.c_str(), F_OK) == 0 ? path : "";
}

absl::StatusOr<Credentials> FromMachine(const CloudOptions& options) {
  const std::string host = options.variable("GCE_METADATA_HOST");
  const std::optional<std::string> answer = AskMetadataService(
      {.url = absl::StrCat(EndpointUrl(host.empty() ? "metadata.google.internal" : host),
                           "/computeMetadata/v1/instance/service-accounts/default/token"),
       .headers = {{"metadata-flavor", "Google"}}},
      options);
  if (!answer) return Credentials();
  return FromTokenAnswer(Document::Parse(*answer), "the machine's service account")
      .value_or(Credentials());
}

}  // namespace

absl::StatusOr<Credentials> FindGoogleCredentials(const CloudOptions& options, bool offline) {
  for (const char* name : {"GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN"}) {
    const std::string token(absl::StripAsciiWhitespace(options.variable(name)));
    if (!token.empty()) return Credentials{.origin = name, .token = token};
  }
  if (offline) return Credentials();
  if (const std::string path = CredentialsFile(options); !path.empty()) {
    absl::StatusOr<Credentials> found = FromFile(path, options);
    if (found.ok()) return found;
    return InContext(absl::StrCat("the credentials in ", path, " do not work"), found.status());
  }
  if (const auto found = FromGcloud(options, {"auth", "print-access-token"})) return *found;
  return FromMachine(options);
}

}  // namespace tracezoom::cloud
