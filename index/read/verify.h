#ifndef TRACEZOOM_INDEX_READ_VERIFY_H_
#define TRACEZOOM_INDEX_READ_VERIFY_H_

#include <cstdint>
#include <string>

#include "index/base/status.h"

namespace tracezoom {

// Checks every byte of the index in `folder` against its checksums, and gives the bytes in its
// tables. Changes nothing. Errors are those of ReadManifest(); DataLoss names each damaged file.
absl::StatusOr<uint64_t> VerifyIndex(const std::string& folder);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_READ_VERIFY_H_
