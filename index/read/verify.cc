#include "index/read/verify.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "index/format/checksum.h"
#include "index/format/manifest.h"
#include "index/read/table_reader.h"
#include "index/storage/path.h"

namespace tracezoom {
namespace {

constexpr size_t kChunkBytes = 8 << 20;

// LevelDB's own checksums leave out a table's footer, so the manifest has one of the whole file.
absl::Status VerifyTable(const std::string& path, const stored::Table& table) {
  TZ_ASSIGN_OR_RETURN(const auto file, OpenTableFile(path, table.size()));
  Checksum checksum;
  std::string chunk;
  for (uint64_t offset = 0; offset < table.size(); offset += chunk.size()) {
    chunk.resize(std::min<uint64_t>(kChunkBytes, table.size() - offset));
    TZ_RETURN_IF_ERROR(file->ReadAt(offset, chunk.size(), chunk.data()));
    checksum.Add(chunk);
  }
  if (checksum.value() == table.checksum()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(path, " is damaged: its checksum does not match"));
}

}  // namespace

absl::StatusOr<uint64_t> VerifyIndex(const std::string& folder) {
  TZ_ASSIGN_OR_RETURN(const stored::Manifest manifest, ReadManifest(folder));
  uint64_t bytes = 0;
  std::vector<std::string> damage;
  for (const stored::Table& table : manifest.tables()) {
    const absl::Status status = VerifyTable(JoinPath(folder, BaseName(table.file())), table);
    if (absl::IsDataLoss(status)) {
      damage.emplace_back(status.message());
    } else {
      TZ_RETURN_IF_ERROR(status);
    }
    bytes += table.size();
  }
  if (damage.empty()) return bytes;
  return absl::DataLossError(absl::StrJoin(damage, "; "));
}

}  // namespace tracezoom
