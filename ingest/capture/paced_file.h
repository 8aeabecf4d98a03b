#ifndef TRACEZOOM_INGEST_CAPTURE_PACED_FILE_H_
#define TRACEZOOM_INGEST_CAPTURE_PACED_FILE_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "index/base/deadline.h"
#include "index/base/status.h"

namespace tracezoom {

// A file that is replaced often. Cloud Storage takes only one write a second to an object, so in a
// bucket the changes are stored in the background, and one that a later one overtakes is skipped.
// Elsewhere each is stored at once. Thread-safe.
class PacedFile {
 public:
  explicit PacedFile(std::string path);

  // Replaces the file, or with no bytes removes it. Gives the outcome of the latest write, which in
  // a bucket was that of an earlier change.
  absl::Status Set(std::optional<std::string> bytes);
  // Returns when the latest change is stored. Destruction does not wait for that.
  absl::Status Flush();

  // How many changes have been made, and how many of them readers can see.
  uint64_t version() const { return version_; }
  uint64_t stored_version() const { return stored_version_; }

 private:
  const std::string path_;
  const Millis pause_;
  std::atomic<uint64_t> version_ = 0;
  std::atomic<uint64_t> stored_version_ = 0;

  absl::Mutex write_mutex_;
  Deadline next_write_ ABSL_GUARDED_BY(write_mutex_);

  absl::Mutex mutex_ ABSL_ACQUIRED_AFTER(write_mutex_);
  std::optional<std::string> bytes_ ABSL_GUARDED_BY(mutex_);
  absl::Status outcome_ ABSL_GUARDED_BY(mutex_);
  std::jthread writer_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_PACED_FILE_H_
