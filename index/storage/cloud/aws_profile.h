#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_AWS_PROFILE_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_AWS_PROFILE_H_

#include <map>
#include <string>
#include <vector>

#include "index/base/status.h"
#include "index/storage/cloud/cloud_options.h"

namespace tracezoom::cloud {

// The settings of the chosen AWS profile, from the two shared files, and the variables that beat
// them. The rules are botocore's.
class AwsProfile {
 public:
  explicit AwsProfile(const CloudOptions& options);

  const std::string& name() const { return name_; }
  // Whether a variable names a profile that neither file has.
  bool is_missing() const { return is_missing_; }
  bool has_keys_in_credentials_file() const { return has_keys_in_credentials_file_; }

  // "" if it is not set. A nested setting is named as in "s3.addressing_style".
  std::string Get(const std::string& setting) const;
  // The same, unless `variable` has a value.
  std::string Get(const char* variable, const std::string& setting) const;

  std::string Region() const;
  std::string CaBundle() const { return Get("AWS_CA_BUNDLE", "ca_bundle"); }
  // These two give "" where Amazon's own service is meant. An endpoint for all services is taken
  // for S3's alone, so that a pod's token is never sent to a store.
  absl::StatusOr<std::string> S3Endpoint() const;
  absl::StatusOr<std::string> StsEndpoint() const;

 private:
  using Settings = std::map<std::string, std::string>;

  absl::StatusOr<std::string> Endpoint(const std::string& from_variable, const std::string& service,
                                       const std::string& fallback) const;

  CloudOptions options_;
  std::string name_;
  Settings settings_;
  Settings services_;  // The section that the setting "services" names.
  bool is_missing_ = false;
  bool has_keys_in_credentials_file_ = false;
};

// Amazon's host for a service, such as "sts.cn-north-1.amazonaws.com.cn".
std::string AwsHost(absl::string_view service, absl::string_view region);

// Splits a line into words by a shell's quotes and backslashes. Nothing is expanded.
absl::StatusOr<std::vector<std::string>> SplitCommandLine(absl::string_view line);

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_AWS_PROFILE_H_
