#ifndef TRACEZOOM_TESTS_INDEX_CLOUD_ENVIRONMENT_H_
#define TRACEZOOM_TESTS_INDEX_CLOUD_ENVIRONMENT_H_

#include <map>
#include <string>

#include "index/storage/cloud/cloud_options.h"
#include "tests/support/testing.h"

namespace tracezoom::cloud {

// Variables that owe nothing to the real environment: every service is at `url`, PATH holds no
// gcloud, and the home folder is empty.
struct FakeEnvironment {
  explicit FakeEnvironment(const std::string& url) {
    for (const char* name : {"STORAGE_EMULATOR_HOST", "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_STS",
                             "GCE_METADATA_HOST", "AWS_EC2_METADATA_SERVICE_ENDPOINT"}) {
      variables[name] = url;
    }
    variables["AWS_METADATA_SERVICE_TIMEOUT"] = variables["GCE_METADATA_TIMEOUT"] = "60";
    variables["HOME"] = variables["PATH"] = home.path();
  }

  TempFolder home;
  std::map<std::string, std::string> variables;
  CloudOptions options{
      .variable =
          [this](const char* name) { return variables.contains(name) ? variables.at(name) : ""; },
      .first_backoff = absl::Microseconds(10),
      .part_bytes = 512 << 10};
};

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_TESTS_INDEX_CLOUD_ENVIRONMENT_H_
