#ifndef TRACEZOOM_INGEST_FORMATS_XPLANE_LARGE_TYPES_H_
#define TRACEZOOM_INGEST_FORMATS_XPLANE_LARGE_TYPES_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "index/model/event_batch.h"
#include "index/storage/mapped_scratch.h"
#include "ingest/formats/xplane/schema.h"

namespace tracezoom {

// The decoded event types of a plane that are too large for each thread to keep. Their text lies
// in a scratch file, and is seldom read: a sink knows a label by its fingerprint. Thread-safe.
class LargeTypes {
 public:
  static constexpr size_t kLeastBytes = 32 << 10;

  struct Type {
    Label label;
    std::vector<std::pair<StatRole, XStat>> role_stats;
    const Finding* flaw = nullptr;
  };

  explicit LargeTypes(std::string scratch_folder) : texts_(std::move(scratch_folder)) {}

  std::optional<Type> Find(uint64_t id);
  // Gives the type with its text in the file.
  absl::StatusOr<Type> Add(uint64_t id, Type type);
  // Gives back the memory of the text that has been read.
  void ReleaseMemory();

 private:
  std::atomic<bool> has_types_ = false;
  absl::Mutex mutex_;
  absl::flat_hash_map<uint64_t, Type> types_ ABSL_GUARDED_BY(mutex_);
  MappedScratch texts_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_XPLANE_LARGE_TYPES_H_
