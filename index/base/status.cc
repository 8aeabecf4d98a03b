#include "index/base/status.h"

#include <cerrno>

#include "absl/strings/str_cat.h"

namespace tracezoom {

absl::Status InContext(absl::string_view context, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

absl::Status ErrnoError(absl::string_view action, absl::string_view path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot ", action, " ", path));
}

}  // namespace tracezoom
