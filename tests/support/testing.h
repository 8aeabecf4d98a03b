// What most tests need. Tests run in the project's root folder.

#ifndef TRACEZOOM_TESTS_SUPPORT_TESTING_H_
#define TRACEZOOM_TESTS_SUPPORT_TESTING_H_

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

#include "index/base/status.h"

#define ASSERT_OK(expression) ASSERT_EQ(::tracezoom::StatusOf(expression), absl::OkStatus())
#define EXPECT_OK(expression) EXPECT_EQ(::tracezoom::StatusOf(expression), absl::OkStatus())

namespace tracezoom {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// Fails the test, from however deep a helper, unless `status` is OK.
inline void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}
template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

// EXPECT_THAT(Open("x"), FailsWith("x"));
MATCHER_P(FailsWith, text, "") {
  const absl::Status status = StatusOf(arg);
  *result_listener << "its status is " << status;
  return !status.ok() && status.message().find(text) != absl::string_view::npos;
}

// A new folder, removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& path() const { return path_; }
  std::string Path(absl::string_view name) const;
  // Gives the file's path. Makes folders on the way.
  std::string Write(absl::string_view name, absl::string_view bytes) const;

 private:
  std::string path_;
};

// The path of a file in ../shared/traces, or "" where that folder is absent: skip the test then.
std::string RealTracePath(absl::string_view name);

}  // namespace tracezoom

#endif  // TRACEZOOM_TESTS_SUPPORT_TESTING_H_
