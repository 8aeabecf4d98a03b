#include "index/read/range_cached_file.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/synchronization/mutex.h"

namespace tracezoom {
namespace {

// A bucket sends this much in a fraction of the time that it takes to answer at all.
constexpr uint64_t kRangeBytes = 256 << 10;

class RangeCachedFile : public ReadableFile {
 public:
  RangeCachedFile(std::unique_ptr<ReadableFile> file, Cache& cache, const Cache::Key& key)
      : file_(std::move(file)), cache_(cache), key_(key) {}

  uint64_t size() const override { return file_->size(); }

  absl::Status ReadAt(uint64_t offset, size_t count, char* out) const override {
    if (count > kRangeBytes || offset > size() || count > size() - offset) {
      return file_->ReadAt(offset, count, out);
    }
    while (count > 0) {
      // Ranges count from the end, where a table has what is read first.
      const uint64_t number = (size() - 1 - offset) / kRangeBytes;
      const uint64_t end = size() - number * kRangeBytes;
      const uint64_t begin = end - std::min(end, kRangeBytes);
      TZ_ASSIGN_OR_RETURN(const std::shared_ptr<const Range> range, RangeAt(number, end - begin));
      const absl::MutexLock lock(&range->mutex);
      if (range->bytes.empty()) {
        std::string bytes(end - begin, '\0');
        TZ_RETURN_IF_ERROR(file_->ReadAt(begin, bytes.size(), bytes.data()));
        range->bytes = std::move(bytes);
      }
      const size_t copied = range->bytes.copy(out, count, offset - begin);
      offset += copied;
      count -= copied;
      out += copied;
    }
    return absl::OkStatus();
  }

 private:
  // It enters the cache empty, so that others find it and wait.
  struct Range {
    mutable absl::Mutex mutex;
    mutable std::string bytes ABSL_GUARDED_BY(mutex);
  };

  absl::StatusOr<std::shared_ptr<const Range>> RangeAt(uint64_t number, size_t bytes) const {
    Cache::Key key = key_;
    key.back() = number;
    const absl::MutexLock lock(&lookup_mutex_);
    return cache_.Get<Range>(key, [&](size_t& size) -> absl::StatusOr<std::shared_ptr<Range>> {
      size = bytes;
      return std::make_shared<Range>();
    });
  }

  const std::unique_ptr<ReadableFile> file_;
  Cache& cache_;
  const Cache::Key key_;
  mutable absl::Mutex lookup_mutex_;  // Makes finding or adding a range one step.
};

}  // namespace

std::unique_ptr<ReadableFile> WithRangeCache(std::unique_ptr<ReadableFile> file, Cache& cache,
                                             const Cache::Key& key) {
  return std::make_unique<RangeCachedFile>(std::move(file), cache, key);
}

}  // namespace tracezoom
