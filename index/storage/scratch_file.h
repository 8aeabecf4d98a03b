#ifndef TRACEZOOM_INDEX_STORAGE_SCRATCH_FILE_H_
#define TRACEZOOM_INDEX_STORAGE_SCRATCH_FILE_H_

#include <atomic>
#include <memory>
#include <string>

#include "index/storage/descriptor.h"
#include "index/storage/storage.h"

namespace tracezoom {

// $TMPDIR, or else /var/tmp: /tmp is often held in memory.
std::string DefaultScratchFolder();

// A local file with no name, which is gone when it is destroyed or its process is killed.
// Thread-safe.
class ScratchFile : public ReadableFile {
 public:
  static absl::StatusOr<std::unique_ptr<ScratchFile>> Create(const std::string& folder);
  explicit ScratchFile(Descriptor file) : file_(std::move(file)) {}

  // Gives the offset at which `bytes` went.
  absl::StatusOr<uint64_t> Append(absl::string_view bytes);

  const Descriptor& descriptor() const { return file_; }

  uint64_t size() const override { return size_; }
  absl::Status ReadAt(uint64_t offset, size_t count, char* out) const override {
    return file_.ReadAt(offset, count, out);
  }

 private:
  Descriptor file_;
  std::atomic<uint64_t> size_ = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_STORAGE_SCRATCH_FILE_H_
