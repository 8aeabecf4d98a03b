#ifndef TRACEZOOM_TESTS_INGEST_CAPTURE_CAPTURE_FIXTURE_H_
#define TRACEZOOM_TESTS_INGEST_CAPTURE_CAPTURE_FIXTURE_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "index/storage/storage.h"
#include "ingest/capture/capture_job.h"
#include "tests/ingest/capture/fake_profiler.h"
#include "tests/support/testing.h"

namespace tracezoom {

// Waits for another thread's doing, and fails the test if it never comes.
inline void Eventually(const std::function<bool()>& holds) {
  for (const Deadline deadline = After(Millis(60'000)); !holds();) {
    if (HasPassed(deadline)) Must(absl::DeadlineExceededError("the condition never held"));
    SleepUntil(After(Millis(5)), {});
  }
}

inline std::vector<std::string> NamesIn(const std::string& folder) {
  std::vector<std::string> names;
  for (const FileInfo& file : Must(StorageFor(folder).List(folder))) names.push_back(file.name);
  return names;
}

class CaptureFixture : public testing::Test {
 protected:
  static constexpr uint32_t kUntilStopped = 3'600'000;

  CaptureFixture() { request_.set_duration_ms(20); }

  std::unique_ptr<CaptureJob> Start(const std::string& addresses) {
    request_.set_service_addr(addresses);
    return Must(CaptureJob::Start(request_, {.logdir = logdir_.path()}));
  }
  api::Capture CaptureFrom(const std::string& addresses) { return Start(addresses)->Wait(); }

  std::vector<std::string> Sessions() const { return NamesIn(RepositoryRoot(logdir_.path())); }

  TempFolder logdir_;
  api::CaptureRequest request_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_TESTS_INGEST_CAPTURE_CAPTURE_FIXTURE_H_
