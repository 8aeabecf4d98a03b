// Finding one's place in JSON without having read all that comes before it: after damage, and where
// a file is cut into chunks. Neither quotes nor the depth of braces can be trusted there.

#ifndef TRACEZOOM_INGEST_FORMATS_JSON_LANDMARKS_H_
#define TRACEZOOM_INGEST_FORMATS_JSON_LANDMARKS_H_

#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "ingest/formats/json/careful_parser.h"
#include "ingest/formats/json/cursor.h"
#include "ingest/formats/json/raw_event.h"

namespace tracezoom {

// Passes a short key that has no escapes, and its colon.
std::optional<absl::string_view> TakePlainKey(JsonCursor& in);

// Whether an object comes next whose first key is one of an event's.
bool OpensLikeEvent(JsonCursor in);

// Not thread-safe.
class LandmarkFinder {
 public:
  // Passes bytes at which no landmark can start.
  static void SkipToCandidate(JsonCursor& in) {
    in.SkipWhile([](char c) { return c != '{' && c != '}' && c != '"'; });
  }

  // If `in` is at a landmark, where reading can go on: at the brace of an event, or at the quote of
  // a key that belongs beside the events. Otherwise null.
  const char* ResumePoint(JsonCursor in);
  // The same, in time that does not grow with the depth of nested junk if calls go forward through
  // one text. Call Forget() before another text, or after a cursor was starved.
  const char* NextResumePoint(JsonCursor in);
  void Forget() { non_events_ = {}; }

  // The length of a long prefix of `text` that probably ends with an event.
  std::optional<size_t> FindCut(absl::string_view text);

 private:
  bool IsWholeEvent(JsonCursor in);

  CarefulParser parser_;
  RawEvent event_;
  // Braces ahead that are known to open no event, nearest first.
  std::priority_queue<const char*, std::vector<const char*>, std::greater<>> non_events_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_JSON_LANDMARKS_H_
