// CarefulParser's strings, numbers and other words.

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "index/base/text.h"
#include "ingest/formats/json/careful_parser.h"
#include "ingest/formats/json/escapes.h"
#include "ingest/formats/json/findings.h"
#include "ingest/formats/json/landmarks.h"

namespace tracezoom {
namespace {

bool IsPlain(unsigned char c) { return c >= ' ' && c < 0x80 && c != '"' && c != '\\'; }

bool IsInWord(unsigned char c) {
  return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '+' || c == '_' || c == '#' ||
         c == '(' || c == ')';
}

absl::string_view TakeWord(JsonCursor& in) {
  const char* const start = in.position();
  in.SkipWhile(IsInWord);
  return in.Since(start);
}

// Our spelling of what C, C++, Python, JavaScript or Microsoft's C prints for these numbers.
absl::string_view NonFiniteSpelling(absl::string_view written) {
  const std::string lower = absl::AsciiStrToLower(written);
  absl::string_view word = lower;
  const bool negative = absl::ConsumePrefix(&word, "-");
  absl::ConsumePrefix(&word, "+");
  if (word == "inf" || word == "infinity" || absl::StartsWith(word, "1.#inf")) {
    return negative ? "-Infinity" : "Infinity";
  }
  const bool is_nan =
      word == "nan" || absl::StartsWith(word, "nan(") || absl::StartsWith(word, "1.#");
  return is_nan ? "NaN" : "";
}

}  // namespace

bool CarefulParser::ReadString(JsonCursor& in, Parent parent, absl::string_view& text) {
  in.Skip();
  if (quotes_ == Quotes::kGuessed && parent != Parent::kNone) {
    return ReadGuessedString(in, parent, text);
  }
  const char* const start = in.position();
  bool plain = true;
  for (in.SkipWhile(IsPlain); in.Peek() != '"'; in.SkipWhile(IsPlain)) {
    plain = false;
    if (in.Peek() == '\\') in.Skip();
    if (in.AtEnd()) return false;
    in.Skip();
  }
  text = plain ? in.Since(start) : Decode(in.Since(start));
  in.Skip();
  return true;
}

bool CarefulParser::ReadGuessedString(JsonCursor& in, Parent parent, absl::string_view& text) {
  const char* const start = in.position();
  bool escaped = false;
  bool has_bare_quote = false;
  for (; !in.AtEnd() && in.Peek() != '\n'; in.Skip()) {
    if (in.Peek() == '"') {
      JsonCursor after = in;
      after.Skip();
      // An escaped quote can end the string too: a path may end in a backslash.
      if (CanFollowValue(after, parent)) {
        if (has_bare_quote) Mended(kUnescapedQuote, start - 1);
        text = Decode(in.Since(start));
        in = after;
        return true;
      }
      has_bare_quote |= !escaped;
    }
    escaped = !escaped && in.Peek() == '\\';
  }
  return false;
}

bool CarefulParser::CanFollowValue(JsonCursor in, Parent parent) {
  if (in.TakeToken(parent == Parent::kArray ? ']' : '}')) {
    const int next = in.PeekToken();
    if (next == '}') return parent != Parent::kEvent;
    if (next == ',' && parent == Parent::kEvent) return in.TakeToken(',') && in.PeekToken() != '"';
    return next == ',' || next == ']' || next == JsonCursor::kEnd;
  }
  if (!in.TakeToken(',')) return false;
  if (parent == Parent::kArray) return true;
  const std::optional<absl::string_view> key = TakePlainKey(in);
  return key && (parent != Parent::kEvent || RawEvent::FieldOf(*key) != RawEvent::kUnread);
}

// From what lies between a string's quotes to its text. Repairs are placed at the opening quote.
absl::string_view CarefulParser::Decode(absl::string_view written) {
  const char* const quote = written.data() - 1;
  if (std::ranges::any_of(written, [](unsigned char c) { return c < ' '; })) {
    Mended(kControlCharacter, quote);
  }
  std::string& text = NewText();
  if (!AppendUnescaped(written, text)) {
    // The writer escapes nothing, so the \n of C:\model\net.py is no newline either.
    Mended(kUnescapedBackslash, quote);
    text.assign(written.data(), written.size());
  }
  if (!IsValidUtf8(text)) {
    Mended(kInvalidUnicode, quote);
    text = ToValidUtf8(text);
  }
  return text;
}

bool CarefulParser::ReadWord(JsonCursor& in, Parent parent, RawValue& value) {
  const absl::string_view word = TakeWord(in);
  const int next = in.Peek();
  if (next == JsonCursor::kEnd) return false;
  if (word.empty() && (parent == Parent::kArray || (next != ',' && next != '}'))) return false;
  value = {RawValue::TypeOfWord(word), word};
  if (value.type == RawValue::kAbsent) {
    value = MendWord(word);
  } else if (value.type == RawValue::kInteger && next == ',' && parent != Parent::kArray) {
    // In an object a key must follow a comma, so a digit there can only be a fraction's.
    JsonCursor ahead = in;
    ahead.Skip();
    if (ahead.Peek() < '0' || ahead.Peek() > '9') return true;
    std::string& number = NewText();
    absl::StrAppend(&number, word, ".", TakeWord(ahead));
    in = ahead;
    Mended(kDecimalComma, word.data());
    value = {RawValue::TypeOfWord(number), number};
  }
  return value.type != RawValue::kAbsent;
}

RawValue CarefulParser::MendWord(absl::string_view word) {
  const absl::string_view non_finite = NonFiniteSpelling(word);
  Mended(non_finite.empty() ? kBareValue : kNonFiniteNumber, word.data());
  if (!non_finite.empty()) return {RawValue::kDecimal, non_finite};
  if (word.empty() || word == "None") return {RawValue::kJson, "null"};
  if (word == "True") return {RawValue::kJson, "true"};
  if (word == "False") return {RawValue::kJson, "false"};
  return {RawValue::kString, word};
}

}  // namespace tracezoom
