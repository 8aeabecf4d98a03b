#include "index/storage/scratch_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "index/storage/local_storage.h"
#include "index/storage/path.h"

namespace tracezoom {

std::string DefaultScratchFolder() {
  const char* chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

absl::StatusOr<std::unique_ptr<ScratchFile>> ScratchFile::Create(const std::string& folder) {
  const std::string name = absl::StrCat("a scratch file in ", folder);
  std::string path = JoinPath(folder, absl::StrCat("scratch", kUnfinishedMark, "XXXXXX"));
  const int number = mkostemp(path.data(), O_CLOEXEC);
  if (number < 0) return ErrnoError("create", name);
  unlink(path.c_str());
  return std::make_unique<ScratchFile>(Descriptor(number, name));
}

absl::StatusOr<uint64_t> ScratchFile::Append(absl::string_view bytes) {
  const uint64_t offset = size_.fetch_add(bytes.size());
  TZ_RETURN_IF_ERROR(file_.WriteAt(offset, bytes));
  return offset;
}

}  // namespace tracezoom
