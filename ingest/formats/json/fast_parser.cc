// simdjson finds the tokens and checks the UTF-8 with the best instructions that the processor has,
// chosen at run time. The rest of On-Demand is compiled for the oldest processor, so it is used
// only to walk the tokens: strings and numbers stay where they are, as text.

#include "ingest/formats/json/fast_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <string>

#include "index/base/bytes.h"
#include "index/model/limits.h"
#include "ingest/formats/json/careful_parser.h"
#include "ingest/formats/json/cursor.h"

namespace tracezoom {

namespace {

namespace ondemand = simdjson::ondemand;

[[gnu::always_inline]] inline const char* StartOf(ondemand::value& value) {
  return value.raw_json_token().data();
}

[[gnu::always_inline]] inline bool IsContainer(ondemand::value& value) {
  return *StartOf(value) == '{' || *StartOf(value) == '[';
}

// Empty if the document ends where the value should be.
[[gnu::always_inline]] inline absl::string_view TokenOf(ondemand::value& value) {
  const char* const start = StartOf(value);
  if (IsJsonSpace(*start)) return {};
  const char* end = start + value.raw_json_token().size();
  while (IsJsonSpace(end[-1])) --end;
  return {start, static_cast<size_t>(end - start)};
}

// With its quotes.
[[gnu::always_inline]] inline absl::string_view KeyToken(ondemand::field& field) {
  const char* const start = field.key().raw() - 1;
  const char* end = StartOf(field.value()) - 1;
  while (end[-1] != '"') --end;
  return {start, static_cast<size_t>(end - start)};
}

}  // namespace

class FastParser::Impl {
 public:
  size_t ReadEvents(absl::string_view text, Receiver receive) {
    JsonCursor in(text);
    const int first = in.PeekToken();
    if (first != ',' && first != '{') return 0;
    size_ = text.size();
    copy_.assign(text.data(), size_);
    copy_.append(simdjson::SIMDJSON_PADDING + 1, ' ');
    FindBackslash(copy_.data());
    nested_.Clear();
    nested_.Room(2 * size_ + 2);
    const size_t start = in.position() - text.data();
    return first == ',' ? ReadArray(start, receive) : ReadLines(start, receive);
  }

 private:
  size_t ReadArray(size_t comma, Receiver receive) {
    copy_[comma] = '[';
    copy_[size_] = ']';
    ondemand::document document;
    ondemand::array events;
    if (!Start(comma, size_ + 1, document) || document.get_array().get(events)) return 0;
    size_t done = 0;
    for (auto element : events) {
      ondemand::value value;
      ondemand::object object;
      if (element.get(value)) break;
      const char* const start = StartOf(value);
      const char* end = nullptr;
      if (value.get_object().get(object) || !ReadEvent(object)) break;
      if (document.current_location().get(end)) break;
      receive(event_, start - copy_.data());
      done = end - copy_.data();
    }
    return done;
  }

  size_t ReadLines(size_t start, Receiver receive) {
    size_t done = 0;
    while (start < size_ && copy_[start] == '{') {
      const size_t end = std::min(copy_.find('\n', start), size_);
      ondemand::document document;
      ondemand::object object;
      if (!Start(start, end, document) || document.get_object().get(object)) break;
      // Only a document that has been read to its end has no current location.
      if (!ReadEvent(object) || !document.current_location().error()) break;
      receive(event_, start);
      done = end;
      start = copy_.find_first_not_of(" \t\r\n", end);
    }
    return done;
  }

  bool Start(size_t begin, size_t end, ondemand::document& document) {
    return !parser_.iterate(copy_.data() + begin, end - begin, copy_.size() - begin).get(document);
  }

  bool ReadEvent(ondemand::object& object) {
    event_.Clear();
    careful_.Reset();
    nested_.Clear();
    for (auto member : object) {
      absl::string_view key;
      if (member.error() || !ReadKey(member.value_unsafe(), key)) return false;
      ondemand::value& value = member.value_unsafe().value();
      const RawEvent::Field field = RawEvent::FieldOf(key);
      if (field == RawEvent::kArgs && StartOf(value)[0] == '{') {
        if (!ReadArgs(value)) return false;
      } else if (field == RawEvent::kTraceEvents || !ReadValue(value, event_.Set(field))) {
        return false;
      }
    }
    return true;
  }

  bool ReadArgs(ondemand::value& args) {
    ondemand::object object;
    if (args.get_object().get(object)) return false;
    for (auto member : object) {
      RawMember& arg = event_.args.emplace_back();
      if (member.error() || !ReadKey(member.value_unsafe(), arg.key) ||
          !ReadValue(member.value_unsafe().value(), arg.value)) {
        return false;
      }
    }
    return true;
  }

  [[gnu::always_inline]] bool ReadKey(ondemand::field& field, absl::string_view& key) {
    return Unquote(KeyToken(field), key);
  }

  [[gnu::always_inline]] bool ReadValue(ondemand::value& value, RawValue& raw) {
    if (!IsContainer(value)) return ReadScalar(value, TokenOf(value), raw);
    const size_t start = nested_.size();
    if (!CopyValue(value, 1)) return false;
    raw = {RawValue::kJson, nested_.view().substr(start)};
    return true;
  }

  [[gnu::always_inline]] bool ReadScalar(ondemand::value& value, absl::string_view token,
                                         RawValue& raw) {
    if (token.empty()) return false;
    if (token[0] == '"') {
      raw.type = RawValue::kString;
      return !value.get_raw_json_string().error() && Unquote(token, raw.text);
    }
    raw.text = token;
    raw.type = RawValue::TypeOfWord(token);
    return raw.type != RawValue::kAbsent;
  }

  // Checks the value, and adds its tokens to `nested_`.
  bool CopyValue(ondemand::value& value, int depth) {
    if (!IsContainer(value)) {
      RawValue checked;
      const absl::string_view token = TokenOf(value);
      nested_.Raw(token);
      return ReadScalar(value, token, checked);
    }
    if (depth > kMaxArgDepth) return false;
    const char opener = StartOf(value)[0];
    nested_.Byte(opener);
    const size_t empty_size = nested_.size();
    if (!(opener == '[' ? CopyElements(value, depth) : CopyMembers(value, depth))) return false;
    if (nested_.size() != empty_size) nested_.Truncate(nested_.size() - 1);  // The last comma.
    nested_.Byte(opener == '[' ? ']' : '}');
    return true;
  }

  bool CopyElements(ondemand::value& value, int depth) {
    ondemand::array array;
    if (value.get_array().get(array)) return false;
    for (auto element : array) {
      if (element.error() || !CopyValue(element.value_unsafe(), depth + 1)) return false;
      nested_.Byte(',');
    }
    return true;
  }

  bool CopyMembers(ondemand::value& value, int depth) {
    ondemand::object object;
    if (value.get_object().get(object)) return false;
    for (auto member : object) {
      absl::string_view checked;
      if (member.error() || !ReadKey(member.value_unsafe(), checked)) return false;
      nested_.Raw(KeyToken(member.value_unsafe()));
      nested_.Byte(':');
      if (!CopyValue(member.value_unsafe().value(), depth + 1)) return false;
      nested_.Byte(',');
    }
    return true;
  }

  // Strings must be given in the order of the text.
  [[gnu::always_inline]] bool Unquote(absl::string_view token, absl::string_view& text) {
    if (next_backslash_ < token.data() + token.size()) [[unlikely]] {
      return Unescape(token, text);
    }
    text = absl::string_view(token.data() + 1, token.size() - 2);
    return true;
  }

  [[gnu::noinline]] bool Unescape(absl::string_view token, absl::string_view& text) {
    FindBackslash(token.data() + token.size());
    JsonCursor in(token);
    return careful_.ReadKey(in, text) && careful_.repairs().empty();
  }

  void FindBackslash(const char* from) {
    next_backslash_ = copy_.data() + std::min(copy_.find('\\', from - copy_.data()), size_);
  }

  ondemand::parser parser_;
  CarefulParser careful_;
  RawEvent event_;
  std::string copy_;  // The text, with room for a bracket and for simdjson to read past its end.
  size_t size_ = 0;
  ByteWriter nested_;  // An event's arrays and objects. It has room enough never to move.
  const char* next_backslash_ = nullptr;
};

FastParser::FastParser() : impl_(std::make_unique<Impl>()) {}
FastParser::~FastParser() = default;

size_t FastParser::ReadEvents(absl::string_view text, Receiver receive) {
  return impl_->ReadEvents(text, receive);
}

}  // namespace tracezoom
