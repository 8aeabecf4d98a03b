#ifndef TRACEZOOM_INDEX_STORAGE_MAPPED_SCRATCH_H_
#define TRACEZOOM_INDEX_STORAGE_MAPPED_SCRATCH_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "index/storage/descriptor.h"
#include "index/storage/scratch_file.h"

namespace tracezoom {

// Bytes that keep their address, but lie in a scratch file and take memory only once they are
// read. Not thread-safe, but any thread may read the bytes at any time.
class MappedScratch {
 public:
  explicit MappedScratch(std::string folder) : folder_(std::move(folder)) {}
  MappedScratch(const MappedScratch&) = delete;
  ~MappedScratch();

  // The copy lives as long as this does.
  absl::StatusOr<absl::string_view> Copy(absl::string_view bytes);
  // Gives back the memory of what has been read. It can be read again.
  void ReleaseMemory();

 private:
  struct Mapping {
    char* address;
    uint64_t offset;
    size_t size;
  };

  const std::string folder_;
  std::unique_ptr<ScratchFile> file_;
  std::vector<Mapping> mappings_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_STORAGE_MAPPED_SCRATCH_H_
