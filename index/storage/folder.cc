#include "index/storage/folder.h"

#include "index/storage/path.h"
#include "index/storage/storage.h"

namespace tracezoom {

absl::Status RemoveFolder(const std::string& folder) {
  Storage& storage = StorageFor(folder);
  const absl::StatusOr<std::vector<FileInfo>> files = storage.List(folder);
  if (absl::IsNotFound(files.status())) return absl::OkStatus();
  TZ_RETURN_IF_ERROR(files.status());
  for (const FileInfo& file : *files) {
    const std::string path = JoinPath(folder, file.name);
    TZ_RETURN_IF_ERROR(file.is_folder && !file.is_link ? RemoveFolder(path) : storage.Remove(path));
  }
  return storage.Remove(folder);
}

}  // namespace tracezoom
