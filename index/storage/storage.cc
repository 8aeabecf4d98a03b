#include "index/storage/storage.h"

#include "index/storage/cloud/bucket_storage.h"
#include "index/storage/local_storage.h"
#include "index/storage/path.h"

namespace tracezoom {

Storage& StorageFor(absl::string_view path) {
  return IsUrl(path) ? cloud::CloudStorageFor(path) : LocalStorage();
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  TZ_ASSIGN_OR_RETURN(const auto file, StorageFor(path).Open(path));
  std::string bytes(file->size(), '\0');
  TZ_RETURN_IF_ERROR(file->ReadAt(0, bytes.size(), bytes.data()));
  return bytes;
}

absl::Status WriteFile(const std::string& path, absl::string_view bytes) {
  TZ_ASSIGN_OR_RETURN(const auto file, StorageFor(path).Create(path));
  TZ_RETURN_IF_ERROR(file->Append(bytes));
  return file->Commit();
}

}  // namespace tracezoom
