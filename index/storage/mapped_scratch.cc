#include "index/storage/mapped_scratch.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace tracezoom {
namespace {

// A process may have only so many mappings, so each reaches beyond what has been written.
constexpr size_t kLeastMappingBytes = size_t{64} << 20;

}  // namespace

MappedScratch::~MappedScratch() {
  for (const Mapping& mapping : mappings_) munmap(mapping.address, mapping.size);
}

absl::StatusOr<absl::string_view> MappedScratch::Copy(absl::string_view bytes) {
  if (bytes.empty()) return absl::string_view();
  if (!file_) {
    TZ_ASSIGN_OR_RETURN(file_, ScratchFile::Create(folder_));
  }
  TZ_ASSIGN_OR_RETURN(const uint64_t offset, file_->Append(bytes));
  const uint64_t end = offset + bytes.size();
  if (mappings_.empty() || end > mappings_.back().offset + mappings_.back().size) {
    const uint64_t begin = offset - offset % sysconf(_SC_PAGESIZE);
    const size_t size = std::max<size_t>(end - begin, kLeastMappingBytes);
    void* const address = mmap(nullptr, size, PROT_READ, MAP_SHARED, file_->descriptor().number(),
                               static_cast<off_t>(begin));
    if (address == MAP_FAILED) return ErrnoError("map", "a scratch file in " + folder_);
    mappings_.push_back({static_cast<char*>(address), begin, size});
  }
  const Mapping& mapping = mappings_.back();
  return absl::string_view(mapping.address + (offset - mapping.offset), bytes.size());
}

void MappedScratch::ReleaseMemory() {
  for (const Mapping& mapping : mappings_) madvise(mapping.address, mapping.size, MADV_DONTNEED);
}

}  // namespace tracezoom
