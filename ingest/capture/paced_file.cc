#include "ingest/capture/paced_file.h"

#include <utility>

#include "index/base/thread.h"
#include "index/storage/path.h"
#include "index/storage/storage.h"

namespace tracezoom {
namespace {

// From the answer to one write until the next is sent.
constexpr Millis kBucketPause{1000};

}  // namespace

PacedFile::PacedFile(std::string path)
    : path_(std::move(path)), pause_(IsUrl(path_) ? kBucketPause : Millis(0)) {}

absl::Status PacedFile::Set(std::optional<std::string> bytes) {
  {
    const absl::MutexLock lock(&mutex_);
    bytes_ = std::move(bytes);
    ++version_;
    if (pause_ > Millis(0) && !writer_.joinable()) {
      // If the system refuses a thread, the caller waits for the write.
      auto thread = StartThread([this](const std::stop_token& stop) {
        while (SleepUntil(After(pause_ / 10), stop)) Flush().IgnoreError();
      });
      if (thread.ok()) writer_ = *std::move(thread);
    }
    if (writer_.joinable()) return outcome_;
  }
  return Flush();
}

absl::Status PacedFile::Flush() {
  const absl::MutexLock write_lock(&write_mutex_);
  if (stored_version_ == version_) return absl::OkStatus();
  std::this_thread::sleep_until(next_write_);
  absl::ReleasableMutexLock read_lock(&mutex_);
  const std::optional<std::string> bytes = bytes_;
  const uint64_t version = version_;
  read_lock.Release();

  const absl::Status status = bytes ? WriteFile(path_, *bytes) : StorageFor(path_).Remove(path_);
  next_write_ = After(pause_);
  if (status.ok()) stored_version_ = version;
  const absl::MutexLock lock(&mutex_);
  return outcome_ = status;
}

}  // namespace tracezoom
