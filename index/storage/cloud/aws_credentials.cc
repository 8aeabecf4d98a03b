#include <fstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "index/storage/cloud/credentials.h"
#include "index/storage/cloud/token_service.h"

namespace tracezoom::cloud {
namespace {

using Settings = std::map<std::string, std::string>;

std::string ProfileName(const CloudOptions& options) {
  const std::string name = options.variable("AWS_PROFILE");
  return name.empty() ? "default" : name;
}

// The profile's settings in the two shared files. The credentials file wins.
Settings ReadProfile(const CloudOptions& options) {
  Settings settings;
  for (const auto& [variable, name] : {std::pair("AWS_CONFIG_FILE", "config"),
                                       std::pair("AWS_SHARED_CREDENTIALS_FILE", "credentials")}) {
    const std::string path = options.variable(variable);
    std::ifstream file(path.empty() ? absl::StrCat(options.variable("HOME"), "/.aws/", name)
                                    : path);
    bool is_ours = false;
    for (std::string text; std::getline(file, text);) {
      absl::string_view line = absl::StripAsciiWhitespace(text);
      if (absl::ConsumePrefix(&line, "[")) {
        line = absl::StripPrefix(line.substr(0, line.find(']')), "profile ");
        is_ours = absl::StripAsciiWhitespace(line) == ProfileName(options);
      } else if (is_ours) {
        const std::pair<absl::string_view, absl::string_view> setting =
            absl::StrSplit(line, absl::MaxSplits('=', 1));
        settings[std::string(absl::StripAsciiWhitespace(setting.first))] =
            std::string(absl::StripAsciiWhitespace(setting.second));
      }
    }
  }
  return settings;
}

// The token service, containers and instances all answer in this shape.
absl::StatusOr<Credentials> FromAnswer(const Document& answer, const std::string& origin) {
  Credentials found{.origin = origin,
                    .token = absl::StrCat(answer["Token"].text, answer["SessionToken"].text),
                    .key_id = answer["AccessKeyId"].text,
                    .secret = answer["SecretAccessKey"].text};
  if (found.key_id.empty() ||
      !absl::ParseTime(absl::RFC3339_full, answer["Expiration"].text, &found.expiry, nullptr)) {
    return absl::UnauthenticatedError(absl::StrCat(origin, " gave no credentials"));
  }
  return found;
}

absl::StatusOr<Credentials> FromWebIdentity(const std::string& path, const CloudOptions& options) {
  TZ_ASSIGN_OR_RETURN(const std::string token, ReadSecretFile(path));
  std::string url = options.variable("AWS_ENDPOINT_URL_STS");
  if (url.empty()) url = absl::StrCat("https://sts.", FindAwsRegion(options), ".amazonaws.com");
  const absl::StatusOr<Document> answer =
      ExchangeForm(url,
                   {{"Action", "AssumeRoleWithWebIdentity"},
                    {"Version", "2011-06-15"},
                    {"RoleArn", options.variable("AWS_ROLE_ARN")},
                    {"RoleSessionName", "tracezoom"},
                    {"WebIdentityToken", token}},
                   options);
  TZ_RETURN_IF_ERROR(
      InContext(absl::StrCat("the credentials in ", path, " do not work"), answer.status()));
  return FromAnswer((*answer)["AssumeRoleWithWebIdentityResult"]["Credentials"], path);
}

// "" outside a container that has a role.
std::string ContainerUrl(const CloudOptions& options) {
  const std::string path = options.variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  return path.empty() ? options.variable("AWS_CONTAINER_CREDENTIALS_FULL_URI")
                      : absl::StrCat("http://169.254.170.2", path);
}

absl::StatusOr<Credentials> FromContainer(const std::string& url, const CloudOptions& options) {
  std::string token = options.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN");
  if (const std::string path = options.variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
      !path.empty()) {
    TZ_ASSIGN_OR_RETURN(token, ReadSecretFile(path));
  }
  HttpRequest request{.url = url};
  if (!token.empty()) request.headers["authorization"] = token;
  return FromAnswer(Document::Parse(AskMetadataService(request, options).value_or("")),
                    "the container's role");
}

absl::StatusOr<Credentials> FromInstance(const CloudOptions& options) {
  if (absl::EqualsIgnoreCase(options.variable("AWS_EC2_METADATA_DISABLED"), "true")) {
    return Credentials();
  }
  const std::string named = options.variable("AWS_EC2_METADATA_SERVICE_ENDPOINT");
  const std::string service = EndpointUrl(named.empty() ? "169.254.169.254" : named);
  const std::optional<std::string> session =
      AskMetadataService({"PUT",
                          absl::StrCat(service, "/latest/api/token"),
                          {{"x-aws-ec2-metadata-token-ttl-seconds", "60"}}},
                         options);
  if (!session) return Credentials();
  HttpRequest request{.url = absl::StrCat(service, "/latest/meta-data/iam/security-credentials/"),
                      .headers = {{"x-aws-ec2-metadata-token", *session}}};
  const std::optional<std::string> role = AskMetadataService(request, options);
  if (!role) return Credentials();
  request.url += UrlEncode(absl::StripAsciiWhitespace(*role), "+=,@");
  return FromAnswer(Document::Parse(AskMetadataService(request, options).value_or("")),
                    "the machine's role");
}

}  // namespace

std::string FindAwsRegion(const CloudOptions& options) {
  std::string region = options.FirstVariable({"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (region.empty()) region = ReadProfile(options)["region"];
  return region.empty() ? "us-east-1" : region;
}

absl::StatusOr<Credentials> FindAwsCredentials(const CloudOptions& options, bool offline) {
  if (const std::string key_id = options.variable("AWS_ACCESS_KEY_ID"); !key_id.empty()) {
    return Credentials{"AWS_ACCESS_KEY_ID", options.variable("AWS_SESSION_TOKEN"), key_id,
                       options.variable("AWS_SECRET_ACCESS_KEY")};
  }
  const std::string profile = absl::StrCat("the AWS profile ", ProfileName(options));
  if (Settings settings = ReadProfile(options); settings.contains("aws_access_key_id")) {
    return Credentials{profile, settings["aws_session_token"], settings["aws_access_key_id"],
                       settings["aws_secret_access_key"]};
  }
  if (!options.variable("AWS_PROFILE").empty()) {
    return absl::UnauthenticatedError(absl::StrCat(
        profile, " holds no keys. Run: eval \"$(aws configure export-credentials --format env)\""));
  }
  if (offline) return Credentials();
  if (const std::string path = options.variable("AWS_WEB_IDENTITY_TOKEN_FILE"); !path.empty()) {
    return FromWebIdentity(path, options);
  }
  const std::string container = ContainerUrl(options);
  return container.empty() ? FromInstance(options) : FromContainer(container, options);
}

}  // namespace tracezoom::cloud
