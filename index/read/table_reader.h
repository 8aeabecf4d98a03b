#ifndef TRACEZOOM_INDEX_READ_TABLE_READER_H_
#define TRACEZOOM_INDEX_READ_TABLE_READER_H_

#include <cstdint>
#include <memory>
#include <string>

#include "index/storage/storage.h"

namespace tracezoom {

// DataLoss if the file is missing or not of that size.
absl::StatusOr<std::unique_ptr<ReadableFile>> OpenTableFile(const std::string& path, uint64_t size);

// One LevelDB table, with every checksum verified. Thread-safe.
class TableReader {
 public:
  // DataLoss if the file is missing, damaged or not of that size.
  static absl::StatusOr<std::shared_ptr<TableReader>> Open(const std::string& path, uint64_t size);
  // For a file from OpenTableFile().
  static absl::StatusOr<std::shared_ptr<TableReader>> Open(const std::string& path,
                                                           std::unique_ptr<ReadableFile> file);

  virtual ~TableReader() = default;

  // The value, decompressed. Only keys that were written are asked for, so a miss is DataLoss.
  virtual absl::StatusOr<std::string> Get(const std::string& key) const = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_READ_TABLE_READER_H_
