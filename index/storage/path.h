// Paths are strings with "/" between their parts, so that a bucket's URL is a path too.

#ifndef TRACEZOOM_INDEX_STORAGE_PATH_H_
#define TRACEZOOM_INDEX_STORAGE_PATH_H_

#include <string>

#include "absl/strings/string_view.h"

namespace tracezoom {

// Whether `path` starts with a scheme, as gs://bucket/x does.
bool IsUrl(absl::string_view path);

// How many small reads are worth having under way at a URL, where each is mostly waiting.
inline constexpr int kRequestsAtOnce = 32;

std::string JoinPath(absl::string_view folder, absl::string_view name);
std::string BaseName(absl::string_view path);
// "." for a bare name.
std::string ParentPath(absl::string_view path);
// Without ".", ".." or a final "/". Links are not followed.
std::string AbsolutePath(absl::string_view path);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_STORAGE_PATH_H_
