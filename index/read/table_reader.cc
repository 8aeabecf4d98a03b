#include "index/read/table_reader.h"

#include <leveldb/env.h>
#include <leveldb/iterator.h>
#include <leveldb/options.h>
#include <leveldb/table.h>

#include "absl/strings/str_cat.h"
#include "index/format/compression.h"

namespace tracezoom {
namespace {

absl::Status Damaged(const std::string& path, absl::string_view cause) {
  return absl::DataLossError(absl::StrCat(path, " is damaged: ", cause));
}

class LevelDbTable : public TableReader, private leveldb::RandomAccessFile {
 public:
  LevelDbTable(std::string path, std::unique_ptr<ReadableFile> file)
      : path_(std::move(path)), file_(std::move(file)) {}

  absl::Status ReadIndexBlock() {
    leveldb::Options options;
    options.paranoid_checks = true;
    leveldb::Table* table = nullptr;
    const leveldb::Status status = leveldb::Table::Open(options, this, file_->size(), &table);
    table_.reset(table);
    return Translate(status);
  }

  absl::StatusOr<std::string> Get(const std::string& key) const override {
    const std::unique_ptr<leveldb::Iterator> entry(table_->NewIterator({}));
    entry->Seek(key);
    TZ_RETURN_IF_ERROR(Translate(entry->status()));
    if (!entry->Valid() || entry->key() != key) return Damaged(path_, "a block is missing");
    absl::string_view stored(entry->value().data(), entry->value().size());
    if (!ConsumeValueChecksum(key, stored)) return Damaged(path_, "a block's checksum is wrong");
    auto value = DecompressBlock(stored);
    if (!value.ok()) return Damaged(path_, value.status().message());
    return value;
  }

 private:
  leveldb::Status Read(uint64_t offset, size_t count, leveldb::Slice* result,
                       char* scratch) const override {
    if (offset > file_->size() || count > file_->size() - offset) {
      return leveldb::Status::Corruption("a block lies past the end");
    }
    const absl::Status status = file_->ReadAt(offset, count, scratch);
    *result = {scratch, status.ok() ? count : 0};
    if (status.ok()) return {};
    const std::string message(status.message());
    return absl::IsDataLoss(status) || absl::IsNotFound(status)
               ? leveldb::Status::Corruption(message)
               : leveldb::Status::IOError(message);
  }

  absl::Status Translate(const leveldb::Status& status) const {
    if (status.ok()) return absl::OkStatus();
    return status.IsIOError() ? absl::UnavailableError(status.ToString())
                              : Damaged(path_, status.ToString());
  }

  const std::string path_;
  const std::unique_ptr<ReadableFile> file_;
  std::unique_ptr<leveldb::Table> table_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ReadableFile>> OpenTableFile(const std::string& path,
                                                            uint64_t size) {
  absl::StatusOr<std::unique_ptr<ReadableFile>> file = StorageFor(path).Open(path);
  if (absl::IsNotFound(file.status()))
    return absl::DataLossError(absl::StrCat(path, " is missing"));
  TZ_RETURN_IF_ERROR(file.status());
  if ((*file)->size() != size) {
    return Damaged(path, absl::StrCat("it has ", (*file)->size(), " bytes, not ", size));
  }
  return file;
}

absl::StatusOr<std::shared_ptr<TableReader>> TableReader::Open(const std::string& path,
                                                               uint64_t size) {
  TZ_ASSIGN_OR_RETURN(std::unique_ptr<ReadableFile> file, OpenTableFile(path, size));
  return Open(path, std::move(file));
}

absl::StatusOr<std::shared_ptr<TableReader>> TableReader::Open(const std::string& path,
                                                               std::unique_ptr<ReadableFile> file) {
  auto table = std::make_shared<LevelDbTable>(path, std::move(file));
  TZ_RETURN_IF_ERROR(table->ReadIndexBlock());
  return table;
}

}  // namespace tracezoom
