// An index exists once its manifest does.

#ifndef TRACEZOOM_INDEX_FORMAT_MANIFEST_H_
#define TRACEZOOM_INDEX_FORMAT_MANIFEST_H_

#include <cstdint>
#include <string>

#include "index/base/status.h"
#include "proto/manifest.pb.h"

namespace tracezoom {

inline constexpr uint64_t kFormatVersion = 1;
inline constexpr absl::string_view kManifestName = "manifest";
inline constexpr absl::string_view kTableSuffix = ".ldb";

absl::Status WriteManifest(const std::string& folder, const stored::Manifest& manifest);

// NotFound if there is none, DataLoss if it is damaged, FailedPrecondition if its format is newer.
absl::StatusOr<stored::Manifest> ReadManifest(const std::string& folder);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_MANIFEST_H_
