#ifndef TRACEZOOM_INDEX_STORAGE_CLOUD_READ_AHEAD_H_
#define TRACEZOOM_INDEX_STORAGE_CLOUD_READ_AHEAD_H_

#include <memory>

#include "index/storage/storage.h"

namespace tracezoom::cloud {

// For a file whose every read costs a round trip. Small or scattered reads pass straight through.
// Large ones that go forward are served from blocks, which are fetched ahead and side by side.
// A file holds at most five blocks, and all files together 32.
std::unique_ptr<ReadableFile> WithReadAhead(std::unique_ptr<ReadableFile> file,
                                            size_t block_bytes = size_t{4} << 20);

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_INDEX_STORAGE_CLOUD_READ_AHEAD_H_
