#ifndef TRACEZOOM_INGEST_FORMATS_WIRE_FILE_WINDOW_H_
#define TRACEZOOM_INGEST_FORMATS_WIRE_FILE_WINDOW_H_

#include <cstdint>

#include "index/base/bytes.h"
#include "index/storage/storage.h"

namespace tracezoom {

// The bytes of a file from `begin` up to `end`.
struct FileRange {
  uint64_t begin = 0;
  uint64_t end = 0;

  uint64_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  // `later` must not end before this does.
  void Include(FileRange later) { *this = {empty() ? later.begin : begin, later.end}; }
};

// A buffer that moves over a file. It reads further ahead the longer reading goes on in order, so
// that a bucket gets few requests, and a jump over a large message still costs little. Not
// thread-safe.
class FileWindow {
 public:
  FileWindow(const ReadableFile& file, size_t max_read_bytes);

  // The buffered bytes from `offset` on: at least `count`, or all up to the file's end. Valid until
  // the next call.
  absl::StatusOr<absl::string_view> From(uint64_t offset, size_t count) {
    if (offset < begin_ || offset + count > begin_ + buffer_.size()) {
      TZ_RETURN_IF_ERROR(Move(offset, count));
    }
    return buffer_.view().substr(offset - begin_);
  }
  // Exactly the bytes of one event or name. Refuses more than kMaxEventBytes.
  absl::StatusOr<absl::string_view> Record(FileRange range);

  const ReadableFile& file() const { return file_; }
  uint64_t file_size() const { return file_.size(); }

 private:
  absl::Status Move(uint64_t offset, size_t count);

  const ReadableFile& file_;
  const size_t max_read_bytes_;
  size_t read_bytes_ = 0;
  uint64_t begin_ = 0;
  ByteWriter buffer_;
};

// The error for a record that is larger than kMaxEventBytes; otherwise OK.
absl::Status CheckRecordSize(FileRange record);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_WIRE_FILE_WINDOW_H_
