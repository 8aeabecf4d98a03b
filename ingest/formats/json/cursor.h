#ifndef TRACEZOOM_INGEST_FORMATS_JSON_CURSOR_H_
#define TRACEZOOM_INGEST_FORMATS_JSON_CURSOR_H_

#include <cstddef>

#include "absl/strings/string_view.h"

namespace tracezoom {

constexpr bool IsJsonSpace(int c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

// A place in text that may be only the first part of what there is. Copy it to look ahead.
//
// Results must not depend on where a file was cut into chunks. So a cursor, or any copy, that looks
// at the end of its text sets a flag, and whatever was concluded meanwhile is thrown away and
// worked out again when there is more text.
class JsonCursor {
 public:
  static constexpr int kEnd = -1;

  // `starved` is that flag, or null if no more text will come.
  explicit JsonCursor(absl::string_view text, bool* starved = nullptr)
      : next_(text.data()), end_(text.data() + text.size()), starved_(starved) {}

  // A cursor for which the text ends after `count` bytes at most.
  JsonCursor Window(size_t count) const {
    return count <= rest().size() ? JsonCursor(rest().substr(0, count)) : *this;
  }

  int Peek() const {
    if (next_ != end_) [[likely]] {
      return static_cast<unsigned char>(*next_);
    }
    if (starved_ != nullptr) *starved_ = true;
    return kEnd;
  }
  bool AtEnd() const { return Peek() == kEnd; }

  // These two pass white space first.
  int PeekToken() {
    SkipWhile(IsJsonSpace);
    return Peek();
  }
  bool TakeToken(char token) {
    if (PeekToken() != token) return false;
    ++next_;
    return true;
  }

  // These pass only bytes that are there, and do not set the flag.
  void Skip(size_t count = 1) { next_ += count; }
  void MoveTo(const char* position) { next_ = position; }
  template <typename Predicate>
  void SkipWhile(Predicate predicate) {
    const char* next = next_;
    while (next != end_ && predicate(static_cast<unsigned char>(*next))) ++next;
    next_ = next;
  }

  const char* position() const { return next_; }
  absl::string_view rest() const { return {next_, static_cast<size_t>(end_ - next_)}; }
  absl::string_view Since(const char* start) const {
    return {start, static_cast<size_t>(next_ - start)};
  }

 private:
  const char* next_;
  const char* end_;
  bool* starved_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_JSON_CURSOR_H_
