#include "index/storage/path.h"

#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace tracezoom {
namespace {

absl::string_view WithoutFinalSlashes(absl::string_view path) {
  while (path.size() > 1 && path.back() == '/') path.remove_suffix(1);
  return path;
}

}  // namespace

bool IsUrl(absl::string_view path) {
  const size_t colon = path.find("://");
  return colon != absl::string_view::npos && path.find('/') > colon;
}

std::string JoinPath(absl::string_view folder, absl::string_view name) {
  const bool needs_slash = !folder.empty() && !name.empty() && !absl::EndsWith(folder, "/");
  return absl::StrCat(folder, needs_slash ? "/" : "", name);
}

std::string BaseName(absl::string_view path) {
  path = WithoutFinalSlashes(path);
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string ParentPath(absl::string_view path) {
  path = WithoutFinalSlashes(path);
  const size_t slash = path.rfind('/');
  if (slash == absl::string_view::npos) return ".";
  return std::string(WithoutFinalSlashes(path.substr(0, slash + 1)));
}

std::string AbsolutePath(absl::string_view path) {
  if (IsUrl(path)) return std::string(WithoutFinalSlashes(path));
  std::error_code error;
  const auto absolute = std::filesystem::absolute(std::string(path), error).lexically_normal();
  return std::string(WithoutFinalSlashes(error ? path : absl::string_view(absolute.native())));
}

}  // namespace tracezoom
