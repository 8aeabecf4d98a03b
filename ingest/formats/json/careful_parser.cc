// CarefulParser's objects and arrays.

#include "ingest/formats/json/careful_parser.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "index/model/limits.h"
#include "ingest/formats/json/escapes.h"
#include "ingest/formats/json/findings.h"

namespace tracezoom {

template <typename Read>
bool CarefulParser::ForEachMember(JsonCursor& in, Read read) {
  const bool is_object = in.Peek() == '{';
  const char closer = is_object ? '}' : ']';
  in.Skip();
  for (bool first = true;; first = false) {
    const bool separated = !first && in.TakeToken(',');
    const char* const after_separator = in.position();
    while (in.TakeToken(',')) Mended(kStrayComma, in.position() - 1);
    if (in.TakeToken(closer)) {
      if (separated) Mended(kStrayComma, after_separator - 1);
      return true;
    }
    if (!first && !separated) return false;
    absl::string_view key;
    if (is_object && !(in.Peek() == '"' && ReadKey(in, key) && in.TakeToken(':'))) return false;
    if (!read(key, is_object ? Parent::kObject : Parent::kArray)) return false;
  }
}

bool CarefulParser::ReadEvent(JsonCursor& in, RawEvent& event) {
  event.Clear();
  return ForEachMember(in, [&](absl::string_view key, Parent) {
    const RawEvent::Field field = RawEvent::FieldOf(key);
    if (field == RawEvent::kArgs && in.PeekToken() == '{') return ReadMembers(in, event.args);
    RawValue value;
    const bool read = field != RawEvent::kTraceEvents && ReadValue(in, Parent::kEvent, value);
    event.Set(field) = read ? value : RawValue();
    return read;
  });
}

std::vector<RawMember> CarefulParser::MembersOf(const RawValue& value) {
  std::vector<RawMember> members;
  JsonCursor in(value.text);
  if (value.is_container()) ReadMembers(in, members);
  return members;
}

bool CarefulParser::ReadMembers(JsonCursor& in, std::vector<RawMember>& members) {
  return ForEachMember(in, [&](absl::string_view key, Parent parent) {
    return ReadValue(in, parent, members.emplace_back(RawMember{key}).value);
  });
}

bool CarefulParser::ReadValue(JsonCursor& in, Parent parent, RawValue& value) {
  const int first = in.PeekToken();
  if (first == '"') {
    value.type = RawValue::kString;
    return ReadString(in, parent, value.text);
  }
  if (first != '{' && first != '[') return ReadWord(in, parent, value);
  std::string& json = NewText();
  if (!CopyValue(in, parent, 1, json)) return false;
  value = {RawValue::kJson, json};
  return true;
}

// Adds the value to `out` as valid JSON. `depth` is its own, should it be an array or an object.
bool CarefulParser::CopyValue(JsonCursor& in, Parent parent, int depth, std::string& out) {
  const int first = in.PeekToken();
  if (first != '{' && first != '[') {
    const char* const start = in.position();
    const size_t texts_used = texts_used_;
    RawValue value;
    if (!ReadValue(in, parent, value)) return false;
    if (value.type == RawValue::kString) {
      CopyString(in.Since(start), value.text, out);
    } else if (value.type == RawValue::kDecimal && !absl::ascii_isdigit(value.text.back())) {
      AppendQuoted(value.text, out);
    } else {
      out.append(value.text.data(), value.text.size());
    }
    texts_used_ = texts_used;
    return true;
  }
  too_deep_ = depth > kMaxArgDepth;
  if (too_deep_) return false;
  out += static_cast<char>(first);
  const size_t empty_size = out.size();
  const bool read = ForEachMember(in, [&](absl::string_view key, Parent container) {
    if (out.size() != empty_size) out += ',';
    if (container == Parent::kObject) {
      CopyString(last_key_, key, out);
      out += ':';
    }
    return CopyValue(in, container, depth + 1, out);
  });
  out += first == '{' ? '}' : ']';
  return read;
}

// Goes twice as deep as an event may, so that giving up there condemns the outer half.
bool CarefulParser::Survey(JsonCursor& in, Parent parent, int depth,
                           absl::FunctionRef<void(const char*, bool)> use) {
  const int first = in.PeekToken();
  const size_t texts_used = texts_used_;
  if (first != '{' && first != '[') {
    RawValue value;
    const bool read = ReadValue(in, parent, value);
    texts_used_ = texts_used;
    return read;
  }
  too_deep_ = depth > 2 * kMaxArgDepth + 2;
  if (too_deep_) return false;
  const char* const start = in.position();
  bool has_phase = false;
  const bool read = ForEachMember(in, [&](absl::string_view key, Parent container) {
    has_phase |= RawEvent::FieldOf(key) == RawEvent::kPhase;
    texts_used_ = texts_used;
    return Survey(in, container, depth + 1, use);
  });
  if (first == '{' && (read ? !has_phase : !too_deep_ || depth <= kMaxArgDepth)) use(start, read);
  return read;
}

// A string that needed no repair stays as it was written.
void CarefulParser::CopyString(absl::string_view written, absl::string_view text,
                               std::string& out) const {
  if (last_repair_ == written.data()) {
    AppendQuoted(text, out);
  } else {
    out.append(written.data(), written.size());
  }
}

bool CarefulParser::ReadKey(JsonCursor& in, absl::string_view& key) {
  const char* const start = in.position();
  const bool read = ReadString(in, Parent::kNone, key);
  last_key_ = in.Since(start);
  return read;
}

std::string& CarefulParser::NewText() {
  if (texts_used_ == texts_.size()) texts_.emplace_back();
  std::string& text = texts_[texts_used_++];
  text.clear();
  return text;
}

void CarefulParser::Mended(const Finding& finding, const char* position) {
  last_repair_ = position;
  const auto known = std::ranges::find(repairs_, &finding, &Repair::finding);
  if (known == repairs_.end()) {
    repairs_.push_back({&finding, position, 1});
  } else {
    known->first = std::min(known->first, position);
    ++known->count;
  }
}

}  // namespace tracezoom
