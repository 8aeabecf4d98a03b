#ifndef TRACEZOOM_INDEX_WRITE_TABLE_WRITER_H_
#define TRACEZOOM_INDEX_WRITE_TABLE_WRITER_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "index/base/status.h"

namespace tracezoom {

// Writes keys in rising order to a row of LevelDB tables. Their names are new, so they disturb no
// index that is in the folder already. Not thread-safe.
class TableWriter {
 public:
  struct Table {
    std::string file;
    uint64_t size = 0;
    std::string last_key;
    uint64_t checksum = 0;
  };

  TableWriter(std::string folder, uint64_t table_bytes);
  // Removes the tables, unless Keep() was called.
  ~TableWriter();

  absl::Status Add(const std::string& key, absl::string_view value);
  // Makes the tables durable.
  absl::StatusOr<std::vector<Table>> Finish();
  void Keep() { tables_.clear(); }

 private:
  class OpenTable;

  absl::Status FinishTable();

  const std::string folder_;
  const uint64_t table_bytes_;
  const std::string name_prefix_;
  std::unique_ptr<OpenTable> open_;
  std::vector<Table> tables_;  // The last is `open_`, if that is set.
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_TABLE_WRITER_H_
