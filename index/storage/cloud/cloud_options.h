#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_CLOUD_OPTIONS_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_CLOUD_OPTIONS_H_

#include <cstdlib>
#include <functional>
#include <string>

#include "absl/time/time.h"

namespace tracezoom::cloud {

// All that a bucket's storage takes from outside. The defaults are the product's.
struct CloudOptions {
  // An environment variable's value, or "".
  std::function<std::string(const char*)> variable = [](const char* name) -> std::string {
    const char* const value = std::getenv(name);
    return value == nullptr ? "" : value;
  };
  // Each wait is twice the one before, so a request is given up after about half a minute.
  absl::Duration first_backoff = absl::Milliseconds(100);
  int attempts = 9;
  // Of an upload. Cloud Storage takes multiples of 256 KiB, and S3 at least 5 MiB.
  size_t part_bytes = size_t{8} << 20;
  // How long gcloud, or another program, may take to print credentials.
  absl::Duration gcloud_timeout = absl::Seconds(30);

  // The value of the first of these variables that has one.
  std::string FirstVariable(std::initializer_list<const char*> names) const {
    for (const char* const name : names) {
      if (std::string value = variable(name); !value.empty()) return value;
    }
    return "";
  }
};

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_CLOUD_OPTIONS_H_
