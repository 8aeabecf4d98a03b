#ifndef TRACEZOOM_INGEST_FORMATS_JSON_CHUNK_READER_H_
#define TRACEZOOM_INGEST_FORMATS_JSON_CHUNK_READER_H_

#include <cstdint>

#include "index/base/status.h"
#include "ingest/formats/json/careful_parser.h"
#include "ingest/formats/json/event_builder.h"
#include "ingest/formats/json/fast_parser.h"
#include "ingest/formats/json/landmarks.h"
#include "ingest/formats/json/outline.h"

namespace tracezoom {

// All that reading on from some byte of a JSON file needs to know of the bytes before it.
struct JsonPlace {
  enum Kind : uint8_t {
    kOutside,  // Not among the events.
    kArrayStart,
    kAfterEvent,  // In an array, or in JSON Lines.
    kAfterComma,
    kInDamage,
    kInUnreadValue,
  };
  Kind kind = kOutside;
  uint64_t comma_offset = 0;  // For kAfterComma.

  // For kInUnreadValue.
  uint64_t depth = 0;
  bool in_string = false;
  bool after_backslash = false;
};

// Reads a stretch of a JSON file, in steps: an event, a bracket, a member beside the events. A step
// that needs text beyond the stretch has no effect, so a file gives the same result however it is
// cut. Not thread-safe.
class ChunkReader {
 public:
  struct Chunk {
    absl::string_view text;
    uint64_t offset;  // In the source.
    bool is_last;
  };

  // Reads from `place`, and moves it on. Begins no step after `budget` bytes. Gives the number of
  // bytes read; the rest must be given again, with what follows them. Fails only at a limit.
  absl::StatusOr<size_t> Read(const Chunk& chunk, size_t budget, JsonPlace& place);

  // What the last Read() found.
  EventBatch& batch() { return builder_.batch(); }
  const Outline& outline() const { return outline_; }

 private:
  // Steps. Each looks at all that it needs, and then does nothing if `starved_` is set.
  absl::Status Step(JsonCursor& in);
  void ReadPunctuation(JsonCursor& in);
  absl::Status ReadObject(JsonCursor& in);
  absl::Status ReadFaultyEvent(JsonCursor& in, JsonCursor fault);
  void ReadMember(JsonCursor& in);
  void SkipUnreadValue(JsonCursor& in);
  void SkipDamage(JsonCursor& in);

  bool OpensOuterObject(JsonCursor in);
  const char* FindResumePoint(JsonCursor in, size_t reach);
  void AddEvent(const RawEvent& event, uint64_t offset);
  void EnterDamage(JsonCursor& in, const Finding& finding);
  void ReportUnreadMember(absl::string_view key, const JsonCursor& in);
  void ReportRepairs();
  uint64_t OffsetOf(const char* position) const {
    return chunk_.offset + (position - chunk_.text.data());
  }

  FastParser fast_parser_;
  CarefulParser parser_;
  LandmarkFinder landmarks_;
  RawEvent event_;
  EventBuilder builder_;
  Outline outline_;

  Chunk chunk_{};
  JsonPlace place_;
  bool starved_ = false;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_JSON_CHUNK_READER_H_
