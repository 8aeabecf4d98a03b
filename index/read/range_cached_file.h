#ifndef TRACEZOOM_INDEX_READ_RANGE_CACHED_FILE_H_
#define TRACEZOOM_INDEX_READ_RANGE_CACHED_FILE_H_

#include <cstdint>
#include <memory>

#include "index/read/cache.h"
#include "index/storage/storage.h"

namespace tracezoom {

// For a file in a bucket of which many small pieces are wanted together. It is fetched in large
// ranges, each once however many threads ask, and those are kept in `cache`, which must outlive it.
// Their keys are `key` with their number as its last word.
std::unique_ptr<ReadableFile> WithRangeCache(std::unique_ptr<ReadableFile> file, Cache& cache,
                                             const Cache::Key& key);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_READ_RANGE_CACHED_FILE_H_
