// Captures that run in processes of their own, and how other processes find them. Each has a local
// folder, which its process keeps locked, with its state and its log.

#ifndef TRACEZOOM_INGEST_CAPTURE_BACKGROUND_H_
#define TRACEZOOM_INGEST_CAPTURE_BACKGROUND_H_

#include <memory>
#include <string>
#include <vector>

#include "index/storage/storage.h"
#include "proto/capture.pb.h"

namespace tracezoom {

// This user's on this machine: under $XDG_STATE_HOME, or else ~/.local/state.
std::string DefaultStateFolder();

// The capturing process's side. Not thread-safe.
class BackgroundRecord {
 public:
  // Also clears away the oldest records of captures that are over.
  static absl::StatusOr<BackgroundRecord> Create(const std::string& state_folder);

  absl::Status Publish(const api::Capture& capture) const;
  bool IsAskedToStop() const;
  std::string log_path() const;

 private:
  BackgroundRecord(std::string folder, std::unique_ptr<FolderLock> lock)
      : folder_(std::move(folder)), lock_(std::move(lock)) {}

  std::string folder_;
  std::unique_ptr<FolderLock> lock_;
};

// Any other process's side.
class BackgroundCapture {
 public:
  // Oldest first.
  static std::vector<BackgroundCapture> List(const std::string& state_folder);

  // A capture whose process died is over, and has FAILED.
  absl::StatusOr<api::Capture> Read() const;
  absl::Status AskToStop() const;

 private:
  friend class BackgroundRecord;
  explicit BackgroundCapture(std::string folder) : folder_(std::move(folder)) {}

  std::string folder_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_BACKGROUND_H_
