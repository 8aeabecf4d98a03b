#ifndef TRACEZOOM_INGEST_FORMATS_WIRE_FIELD_CURSOR_H_
#define TRACEZOOM_INGEST_FORMATS_WIRE_FIELD_CURSOR_H_

#include <cstdint>
#include <initializer_list>

#include "index/model/diagnostics.h"
#include "ingest/formats/wire/file_window.h"
#include "ingest/formats/wire/wire_reader.h"

namespace tracezoom {

// Tags of one byte.
class TagSet {
 public:
  constexpr TagSet() = default;
  constexpr TagSet(std::initializer_list<WireTag> tags) {
    for (const WireTag tag : tags) Add(tag);
  }
  constexpr void Add(WireTag tag) { words_[tag / 64] |= uint64_t{1} << tag % 64; }
  constexpr bool Has(WireTag tag) const { return tag < 128 && (words_[tag / 64] >> tag % 64 & 1); }

 private:
  uint64_t words_[2] = {};
};

// Enough of a message's schema to tell its fields from damage, and to find them again after it.
struct MessageShape {
  TagSet single;
  TagSet repeated;
  // Of the field that comes first in a repeated message, or second after the number in field 1.
  TagSet record_leads;

  constexpr bool Knows(WireTag tag) const { return single.Has(tag) || repeated.Has(tag); }
};

// Walks the fields of a message that lies in a file, without reading their contents. It passes
// over damage and unknown fields, and counts both.
//
//   while (cursor.Next()) Use(cursor.tag(), cursor.contents());
//   TZ_RETURN_IF_ERROR(cursor.status());
class FieldCursor {
 public:
  // A message that the end of the file cut short has a range that ends beyond it. `diagnostics` is
  // null for a message that is not walked for the first time.
  FieldCursor(FileWindow& window, FileRange message, const MessageShape& shape,
              Diagnostics* diagnostics);

  bool Next();
  // Makes field() take in the fields with the same tag that follow, while it is under `bytes` long.
  // This is many times faster than Next(), and may stop early.
  void ExtendOverRun(size_t bytes);
  // Likewise, for a caller who knows that such fields lie up to `end`.
  void ExtendTo(uint64_t end) { next_ = end; }

  WireTag tag() const { return tag_; }
  // The whole field, from its tag on.
  FileRange field() const { return {begin_, next_}; }
  uint64_t number() const { return value_; }
  FileRange contents() const { return {next_ - value_, next_}; }
  // Whether the file ends inside the field, so that its contents can be walked but not read.
  bool is_cut() const { return next_ > window_.file_size(); }

  const absl::Status& status() const { return status_; }

 private:
  enum class Reading { kKnown, kUnknown, kDamaged, kEnd };
  Reading ReadField();
  void FindNextRecord();
  // `bytes` are those from `offset` on.
  bool StartsRecord(absl::string_view bytes, uint64_t offset) const;
  absl::string_view Peek(uint64_t offset, size_t count);

  FileWindow& window_;
  const MessageShape& shape_;
  Diagnostics* const diagnostics_;
  const uint64_t declared_end_;
  const uint64_t end_;
  uint64_t begin_ = 0;
  uint64_t next_;
  WireTag tag_ = 0;
  uint64_t value_ = 0;
  TagSet seen_;
  absl::Status status_;
};

// A file's outermost message has no stated length.
inline constexpr FileRange kWholeFile{0, uint64_t{1} << 48};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_WIRE_FIELD_CURSOR_H_
