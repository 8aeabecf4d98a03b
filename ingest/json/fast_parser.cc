// simdjson finds the tokens and checks the UTF-8 with the best instructions that the processor has,
// chosen at run time. The rest of On-Demand is compiled for the oldest processor, so it is used
// only to walk the tokens: strings and numbers stay where they are, as text.

#include "ingest/json/fast_parser.h"

#include <simdjson.h>

#include <algorithm>
#include <string>

#include "ingest/json/careful_parser.h"
#include "ingest/json/cursor.h"

namespace tracezoom {

namespace ondemand = simdjson::ondemand;

class FastParser::Impl {
 public:
  size_t ReadEvents(absl::string_view text, Receiver receive) {
    Cursor in(text);
    const int first = in.PeekToken();
    if (first != ',' && first != '{') return 0;
    size_ = text.size();
    copy_.assign(text.data(), size_);
    copy_.append(simdjson::SIMDJSON_PADDING + 1, ' ');
    FindBackslash(copy_.data());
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
      const char* const start = value.raw_json_token().data();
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
    while (start < size_) {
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
    const bool read = ForEachMember(object, [&](absl::string_view key, ondemand::value& value) {
      const RawEvent::Field field = RawEvent::FieldOf(key);
      if (field == RawEvent::kArgs && value.raw_json_token()[0] == '{') return ReadArgs(value);
      RawValue raw;
      if (field == RawEvent::kTraceEvents || !ReadValue(value, raw)) return false;
      event_.Set(field, raw);
      return true;
    });
    return read && careful_.repairs().empty();
  }

  bool ReadArgs(ondemand::value& args) {
    ondemand::object object;
    if (args.get_object().get(object)) return false;
    return ForEachMember(object, [&](absl::string_view key, ondemand::value& value) {
      return ReadValue(value, event_.args.emplace_back(RawMember{key}).value);
    });
  }

  template <typename Read>
  [[gnu::always_inline]] bool ForEachMember(ondemand::object& object, Read read) {
    for (auto member : object) {
      if (member.error()) return false;
      ondemand::field& field = member.value_unsafe();
      const char* const start = field.key().raw();
      const char* end = field.value().raw_json_token().data();
      // The text ended after the colon.
      if (end >= copy_.data() + size_) return false;
      while (*--end != '"') {
      }
      absl::string_view key(start, end - start);
      if (next_backslash_ < end) [[unlikely]] {
        RawValue unescaped;
        if (!ReadCarefully(start - 1, unescaped)) return false;
        key = unescaped.text;
      }
      if (!read(key, field.value())) return false;
    }
    return true;
  }

  [[gnu::always_inline]] bool ReadValue(ondemand::value& value, RawValue& raw) {
    const std::string_view token = value.raw_json_token();
    const char* const start = token.data();
    if (*start == '{' || *start == '[') return ReadCarefully(start, raw);
    const char* end = start + token.size();
    while (IsJsonSpace(end[-1])) --end;
    if (*start != '"') {
      raw.text = absl::string_view(start, end - start);
      raw.type = RawValue::TypeOfWord(raw.text);
      return raw.type != RawValue::kAbsent;
    }
    if (value.get_raw_json_string().error()) return false;
    if (next_backslash_ < end) [[unlikely]] {
      return ReadCarefully(start, raw);
    }
    raw = {RawValue::kString, absl::string_view(start + 1, end - start - 2)};
    return true;
  }

  // For a value that must be rewritten: a string with escapes, an array or an object.
  bool ReadCarefully(const char* start, RawValue& raw) {
    Cursor in(absl::string_view(start, copy_.data() + size_ - start));
    if (!careful_.ReadValue(in, raw) || !careful_.repairs().empty()) return false;
    if (next_backslash_ < in.position()) FindBackslash(in.position());
    return true;
  }

  void FindBackslash(const char* from) {
    next_backslash_ = copy_.data() + std::min(copy_.find('\\', from - copy_.data()), size_);
  }

  ondemand::parser parser_;
  CarefulParser careful_;
  RawEvent event_;
  std::string copy_;  // The text, with room for a bracket and for simdjson to read past its end.
  size_t size_ = 0;
  const char* next_backslash_ = nullptr;
};

FastParser::FastParser() : impl_(std::make_unique<Impl>()) {}
FastParser::~FastParser() = default;

size_t FastParser::ReadEvents(absl::string_view text, Receiver receive) {
  return impl_->ReadEvents(text, receive);
}

}  // namespace tracezoom
