#include "ingest/formats/json/landmarks.h"

#include "ingest/formats/json/outline.h"

namespace tracezoom {

std::optional<absl::string_view> TakePlainKey(JsonCursor& in) {
  constexpr size_t kLongestKey = 128;
  if (!in.TakeToken('"')) return std::nullopt;
  JsonCursor window = in.Window(kLongestKey);
  window.SkipWhile([](char c) { return c != '"'; });
  if (window.AtEnd()) return std::nullopt;
  const absl::string_view key = window.Since(in.position());
  in.Skip(key.size() + 1);
  if (!in.TakeToken(':')) return std::nullopt;
  return key;
}

bool OpensLikeEvent(JsonCursor in) {
  if (!in.TakeToken('{')) return false;
  const std::optional<absl::string_view> key = TakePlainKey(in);
  return key && RawEvent::FieldOf(*key) != RawEvent::kUnread;
}

const char* LandmarkFinder::ResumePoint(JsonCursor in) {
  const char* const start = in.position();
  switch (in.Peek()) {
    case '{':
      return IsWholeEvent(in) ? start : nullptr;
    case '}':
      // This finds an event that is damaged too, so that it is mended or counted by itself.
      in.Skip();
      in.TakeToken(',');
      return in.PeekToken() == '{' && OpensLikeEvent(in) ? in.position() : nullptr;
    case '"':
      return IsKeyOfTrace(TakePlainKey(in).value_or("")) ? start : nullptr;
    default:
      return nullptr;
  }
}

const char* LandmarkFinder::NextResumePoint(JsonCursor in) {
  if (in.Peek() != '{') return ResumePoint(in);
  while (!non_events_.empty() && non_events_.top() < in.position()) non_events_.pop();
  if (!non_events_.empty() && non_events_.top() == in.position()) return nullptr;
  if (IsWholeEvent(in)) return in.position();
  // Otherwise each object inside would be parsed once for every object around it. Those that are
  // not closed are few, and the costliest to forget.
  constexpr size_t kMaxRemembered = 1 << 16;
  parser_.Reset();
  parser_.ForEachNonEvent(in, [&](const char* brace, bool is_closed) {
    if (!is_closed || non_events_.size() < kMaxRemembered) non_events_.push(brace);
  });
  return nullptr;
}

std::optional<size_t> LandmarkFinder::FindCut(absl::string_view text) {
  // A poor cut costs only time, so the search is kept short.
  constexpr int kMaxTries = 64;
  int tries = 0;
  for (size_t end = text.size(); end > 0 && tries < kMaxTries;) {
    end = text.rfind('}', end - 1);
    if (end == text.npos) break;
    JsonCursor in(text.substr(end + 1));
    in.TakeToken(',');
    if (in.PeekToken() != '{') continue;
    if (IsWholeEvent(in)) return end + 1;
    ++tries;
  }
  return std::nullopt;
}

bool LandmarkFinder::IsWholeEvent(JsonCursor in) {
  parser_.Reset();
  if (!parser_.ReadEvent(in, event_) || !event_.has_phase()) return false;
  if (!event_.has(RawEvent::kTime) && event_[RawEvent::kPhase].text != "M") return false;
  // What looks like an event but is a value, or lies in a string, is followed by more of its owner.
  if (in.PeekToken() == '}') return false;
  in.TakeToken(',');
  return in.PeekToken() != '"';
}

}  // namespace tracezoom
