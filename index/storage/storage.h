// The one interface through which tracezoom touches files. It asks only what an object store can
// do: there is no rename and no append, and a folder exists by holding files.

#ifndef TRACEZOOM_INDEX_STORAGE_STORAGE_H_
#define TRACEZOOM_INDEX_STORAGE_STORAGE_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "index/base/status.h"

namespace tracezoom {

struct FileInfo {
  std::string name;  // The path's last part.
  bool is_folder = false;
  bool is_link = false;  // The other fields describe what a symbolic link leads to.
  uint64_t size = 0;
  int64_t modified_ns = 0;  // Since 1970. Stat() and List() agree on it.
};

// Thread-safe.
class ReadableFile {
 public:
  virtual ~ReadableFile() = default;

  virtual uint64_t size() const = 0;
  // Reads exactly `count` bytes, or fails.
  virtual absl::Status ReadAt(uint64_t offset, size_t count, char* out) const = 0;
};

// A file appears under its name at Commit(), whole and durable, in place of any that was there.
// One that is destroyed without Commit() leaves nothing. Not thread-safe.
class WritableFile {
 public:
  virtual ~WritableFile() = default;

  virtual absl::Status Append(absl::string_view bytes) = 0;
  virtual absl::Status Commit() = 0;
};

// Held until it is destroyed or its process ends.
class FolderLock {
 public:
  virtual ~FolderLock() = default;
};

// Thread-safe. Errors name the path; NotFound means that it does not exist.
class Storage {
 public:
  virtual ~Storage() = default;

  virtual absl::StatusOr<FileInfo> Stat(const std::string& path) = 0;
  // What lies directly in `folder`, by name.
  virtual absl::StatusOr<std::vector<FileInfo>> List(const std::string& folder) = 0;
  virtual absl::StatusOr<std::unique_ptr<ReadableFile>> Open(const std::string& path) = 0;
  // Makes missing folders on the way.
  virtual absl::StatusOr<std::unique_ptr<WritableFile>> Create(const std::string& path) = 0;
  // Removes a file or an empty folder. It is no error if there is none.
  virtual absl::Status Remove(const std::string& path) = 0;
  // Makes `folder`, and waits until nobody else holds its lock. Null where there are no locks.
  virtual absl::StatusOr<std::unique_ptr<FolderLock>> Lock(const std::string& folder) = 0;
};

// The storage that holds `path`. It lives as long as the process.
Storage& StorageFor(absl::string_view path);

// For small files.
absl::StatusOr<std::string> ReadFile(const std::string& path);
absl::Status WriteFile(const std::string& path, absl::string_view bytes);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_STORAGE_STORAGE_H_
