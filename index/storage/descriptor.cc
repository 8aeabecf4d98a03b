#include "index/storage/descriptor.h"

#include <unistd.h>

#include <cerrno>

#include "absl/strings/str_cat.h"

namespace tracezoom {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

absl::Status Descriptor::ReadAt(uint64_t offset, size_t count, char* out) const {
  for (size_t done = 0; done < count;) {
    const ssize_t got = pread(number_, out + done, count - done, static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) return ErrnoError("read", name_);
    if (got == 0) {
      return absl::DataLossError(
          absl::StrCat(name_, " ends before byte ", offset + count, "; it was cut short"));
    }
    done += got;
  }
  return absl::OkStatus();
}

absl::Status Descriptor::WriteAt(uint64_t offset, absl::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t put = pwrite(number_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (put < 0 && errno == EINTR) continue;
    if (put < 0) return ErrnoError("write", name_);
    bytes.remove_prefix(put);
    offset += put;
  }
  return absl::OkStatus();
}

}  // namespace tracezoom
