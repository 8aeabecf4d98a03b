#ifndef TRACEZOOM_INDEX_FORMAT_COMPRESSION_H_
#define TRACEZOOM_INDEX_FORMAT_COMPRESSION_H_

#include <string>

#include "index/base/status.h"

namespace tracezoom {

// Every value in an index's tables passes through these. Both are thread-safe.
std::string CompressBlock(absl::string_view bytes);
absl::StatusOr<std::string> DecompressBlock(absl::string_view stored);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_COMPRESSION_H_
