#include "ingest/formats/json/chunk_reader.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "index/model/limits.h"
#include "ingest/formats/json/findings.h"
#include "ingest/formats/reader/dropped_events.h"

namespace tracezoom {
namespace {

// The longest value beside the events that is kept, and the longest event in which quotes are
// guessed.
constexpr size_t kLookaheadBytes = size_t{64} << 10;
// PyTorch lists the ranks of each process group there, beside the host's own.
constexpr size_t kMaxDistributedInfoBytes = size_t{1} << 20;

absl::Status LimitError(uint64_t offset, bool too_deep) {
  return absl::ResourceExhaustedError(
      absl::StrCat("the event at byte ", offset, " is over the limit of ",
                   too_deep ? absl::StrCat(kMaxArgDepth, " levels of nesting")
                            : absl::StrCat(kMaxEventBytes >> 20, " MiB"),
                   ". Record it with smaller arguments."));
}

}  // namespace

absl::StatusOr<size_t> ChunkReader::Read(const Chunk& chunk, size_t budget, JsonPlace& place) {
  builder_.Clear();
  outline_ = {};
  chunk_ = chunk;
  place_ = place;
  starved_ = false;
  landmarks_.Forget();
  // A chunk gets one try, since simdjson's first stage costs as much however soon it then stops.
  bool may_hurry = chunk.text.size() <= std::min(budget, kMaxEventBytes);
  size_t done = 0;
  while (done < std::min(chunk.text.size(), budget)) {
    if (may_hurry && place_.kind == JsonPlace::kAfterEvent) {
      may_hurry = false;
      const uint64_t offset = chunk.offset + done;
      done += fast_parser_.ReadEvents(
          chunk.text.substr(done),
          [&](const RawEvent& event, size_t start) { AddEvent(event, offset + start); });
      continue;
    }
    JsonCursor in = JsonCursor(chunk.text.substr(done), chunk.is_last ? nullptr : &starved_)
                        .Window(kMaxEventBytes);
    TZ_RETURN_IF_ERROR(Step(in));
    if (starved_) break;
    done = in.position() - chunk.text.data();
  }
  place = place_;
  return done;
}

absl::Status ChunkReader::Step(JsonCursor& in) {
  if (place_.kind == JsonPlace::kInDamage) {
    SkipDamage(in);
  } else if (place_.kind == JsonPlace::kInUnreadValue) {
    SkipUnreadValue(in);
  } else if (IsJsonSpace(in.Peek())) {
    in.SkipWhile(IsJsonSpace);
  } else if (in.Peek() == '{') {
    return ReadObject(in);
  } else if (in.Peek() == '"' && place_.kind == JsonPlace::kOutside) {
    ReadMember(in);
  } else {
    ReadPunctuation(in);
  }
  return absl::OkStatus();
}

void ChunkReader::ReadPunctuation(JsonCursor& in) {
  const int c = in.Peek();
  const bool outside = place_.kind == JsonPlace::kOutside;
  if (c == ',' && place_.kind == JsonPlace::kAfterEvent) {
    place_ = {.kind = JsonPlace::kAfterComma, .comma_offset = OffsetOf(in.position())};
  } else if (c == ',') {
    if (!outside) batch().diagnostics().Add(kStrayComma, OffsetOf(in.position()));
  } else if (c == '[') {
    place_ = {JsonPlace::kArrayStart};
    outline_.in_array = true;
    ++outline_.arrays;
  } else if (c == ']' && !outside) {
    if (place_.kind == JsonPlace::kAfterComma) {
      batch().diagnostics().Add(kStrayComma, place_.comma_offset);
    }
    place_ = {JsonPlace::kOutside};
    outline_.in_array = false;
  } else if (c == '}' && outside) {
    outline_.in_object = false;
  } else {
    return EnterDamage(in, kDamagedJson);
  }
  in.Skip();
}

absl::Status ChunkReader::ReadObject(JsonCursor& in) {
  JsonCursor end = in;
  bool is_outer = place_.kind == JsonPlace::kOutside && OpensOuterObject(in);
  bool whole = false;
  if (!is_outer) {
    parser_.Reset();
    whole = parser_.ReadEvent(end, event_);
    is_outer = event_.has(RawEvent::kTraceEvents);
  }
  if (starved_) return absl::OkStatus();
  if (is_outer) {
    place_ = {JsonPlace::kOutside};
    in.Skip();
    return absl::OkStatus();
  }
  if (!whole) return ReadFaultyEvent(in, end);
  ReportRepairs();
  AddEvent(event_, OffsetOf(in.position()));
  place_ = {JsonPlace::kAfterEvent};
  in = end;
  return absl::OkStatus();
}

// Tells the object around the events from the first of some JSON Lines.
bool ChunkReader::OpensOuterObject(JsonCursor in) {
  JsonCursor window = in.Window(kLookaheadBytes);
  parser_.Reset();
  const bool whole = parser_.ReadEvent(window, event_);
  return !event_.has_phase() && (whole || !OpensLikeEvent(in));
}

absl::Status ChunkReader::ReadFaultyEvent(JsonCursor& in, JsonCursor fault) {
  const size_t length = fault.position() - in.position();
  const bool over_limit = parser_.too_deep() || length == kMaxEventBytes;
  const char* const next = FindResumePoint(in, over_limit ? length : kLookaheadBytes);
  const bool is_final =
      next == nullptr && in.Window(kLookaheadBytes).rest().size() < kLookaheadBytes;
  if (starved_) return absl::OkStatus();
  outline_.is_trace |= event_.has_phase() || (over_limit && !event_.args.empty());
  // An event that was cut off inside an array seems to hold all those after it. That is damage.
  if (over_limit && next == nullptr) return LimitError(OffsetOf(in.position()), parser_.too_deep());

  if (!over_limit && (next != nullptr || is_final)) {
    JsonCursor guess = next == nullptr ? in : in.Window(next - in.position());
    parser_.Reset(CarefulParser::Quotes::kGuessed);
    if (parser_.ReadEvent(guess, event_) && event_.has_phase()) {
      ReportRepairs();
      AddEvent(event_, OffsetOf(in.position()));
      place_ = {JsonPlace::kAfterEvent};
      in.MoveTo(guess.position());
      return absl::OkStatus();
    }
  }
  EnterDamage(in, next == nullptr && fault.rest().empty() ? kTruncatedJson : kDamagedJson);
  return absl::OkStatus();
}

// The first landmark that starts within `reach` bytes after the byte that `in` is at, or null.
const char* ChunkReader::FindResumePoint(JsonCursor in, size_t reach) {
  JsonCursor candidate = in.Window(reach);
  while (!starved_) {
    candidate.Skip();
    LandmarkFinder::SkipToCandidate(candidate);
    if (candidate.AtEnd()) break;
    in.MoveTo(candidate.position());
    if (const char* const point = landmarks_.NextResumePoint(in)) return point;
  }
  return nullptr;
}

void ChunkReader::ReadMember(JsonCursor& in) {
  parser_.Reset();
  JsonCursor window = in.Window(kLookaheadBytes);
  absl::string_view key;
  const bool has_key = parser_.ReadKey(window, key) && window.TakeToken(':');
  size_t max_bytes = kLookaheadBytes;
  if (has_key && key == kDistributedKey) {
    max_bytes = kMaxDistributedInfoBytes;
    const char* const after_key = window.position();
    window = in.Window(max_bytes);
    window.MoveTo(after_key);
  }
  const int first = window.PeekToken();
  const char* const value_start = window.position();
  const bool opens_events = has_key && key == kEventsKey && first == '[';
  RawValue value;
  const bool whole = has_key && !opens_events && parser_.ReadValue(window, value);
  if (starved_) return;

  outline_.is_trace |= has_key && IsKeyOfTrace(key);
  const bool too_long = window.Since(in.position()).size() == max_bytes || parser_.too_deep();
  if (opens_events) {
    outline_.in_object = true;
    in.MoveTo(value_start);
  } else if (whole) {
    ReportRepairs();
    if (key != "stackFrames" && !IsKeyOfUndrawnData(key)) {
      outline_.AddMember(key, value, parser_);
    } else if (!value.text.empty() && value.text != "{}" && value.text != "[]") {
      ReportUnreadMember(key, in);
    }
    in.MoveTo(window.position());
  } else if (has_key && too_long && (first == '{' || first == '[' || first == '"')) {
    ReportUnreadMember(key, in);
    place_ = {JsonPlace::kInUnreadValue};
    in.MoveTo(value_start);
  } else {
    EnterDamage(in, window.rest().empty() && !too_long ? kTruncatedJson : kDamagedJson);
  }
}

void ChunkReader::SkipUnreadValue(JsonCursor& in) {
  for (const char c : in.rest()) {
    in.Skip();
    if (place_.in_string) {
      // A newline ends a string too, so that one stray quote does not turn the rest inside out.
      place_.in_string = place_.after_backslash || (c != '"' && (c != '\n' || place_.depth == 0));
      place_.after_backslash = !place_.after_backslash && c == '\\';
    } else {
      place_.in_string = c == '"';
      if (c == '{' || c == '[') ++place_.depth;
      if (c == '}' || c == ']') --place_.depth;
    }
    if (place_.depth == 0 && !place_.in_string) {
      place_ = {JsonPlace::kOutside};
      return;
    }
  }
}

void ChunkReader::SkipDamage(JsonCursor& in) {
  const char* const start = in.position();
  LandmarkFinder::SkipToCandidate(in);
  if (in.position() != start) return;
  const char* const point = landmarks_.NextResumePoint(in);
  if (starved_) return;
  in.MoveTo(point == nullptr ? start + 1 : point);
  if (point != nullptr) place_ = {*point == '{' ? JsonPlace::kArrayStart : JsonPlace::kOutside};
  if (place_.kind == JsonPlace::kOutside) outline_.in_array = false;
}

void ChunkReader::AddEvent(const RawEvent& event, uint64_t offset) {
  if (event.has_phase()) {
    outline_.is_trace = true;
    if (event[RawEvent::kPhase].text != "M") ++outline_.events;
    if (event[RawEvent::kName].text == kDroppedBuffersName) {
      batch().diagnostics().Add(kDroppedEvents, offset);
    }
  } else if (event.empty()) {
    outline_.has_empty_event = true;
  }
  builder_.Add(event, offset);
}

void ChunkReader::EnterDamage(JsonCursor& in, const Finding& finding) {
  batch().diagnostics().Add(finding, OffsetOf(in.position()));
  place_ = {JsonPlace::kInDamage};
  in.Skip();
}

void ChunkReader::ReportUnreadMember(absl::string_view key, const JsonCursor& in) {
  batch().diagnostics().Add(kUnreadSection, OffsetOf(in.position()));
  if (IsKeyOfUndrawnData(key)) outline_.undrawn_key = std::string(key);
}

void ChunkReader::ReportRepairs() {
  for (const CarefulParser::Repair& repair : parser_.repairs()) {
    batch().diagnostics().Add(*repair.finding, OffsetOf(repair.first), repair.count);
  }
}

}  // namespace tracezoom
