#include "index/base/text.h"

#include <simdjson.h>

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tracezoom {
namespace {

size_t SequenceLength(unsigned char lead) {
  if (lead < 0x80) return 1;
  if (lead < 0xe0) return 2;
  return lead < 0xf0 ? 3 : 4;
}

// Removes the digits that `text` starts with, and gives them without leading zeros.
absl::string_view TakeNumber(absl::string_view& text) {
  absl::string_view number = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(number.size());
  number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
  return number;
}

}  // namespace

bool IsValidUtf8(absl::string_view text) {
  return simdjson::validate_utf8(text.data(), text.size());
}

std::string ToValidUtf8(absl::string_view text) {
  if (IsValidUtf8(text)) return std::string(text);
  std::string valid;
  while (!text.empty()) {
    const absl::string_view sequence = text.substr(0, SequenceLength(text[0]));
    if (absl::ascii_isascii(text[0]) || IsValidUtf8(sequence)) {
      valid.append(sequence.data(), sequence.size());
      text.remove_prefix(sequence.size());
    } else {
      valid += "\uFFFD";
      text.remove_prefix(1);
    }
  }
  return valid;
}

bool NaturalLess(absl::string_view a, absl::string_view b) {
  const bool tie_break = a < b;
  while (!a.empty() && !b.empty()) {
    if (absl::ascii_isdigit(a[0]) && absl::ascii_isdigit(b[0])) {
      const absl::string_view x = TakeNumber(a);
      const absl::string_view y = TakeNumber(b);
      if (x != y) return x.size() != y.size() ? x.size() < y.size() : x < y;
    } else if (a[0] != b[0]) {
      return a.substr(0, 1) < b.substr(0, 1);
    } else {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.empty() && b.empty() ? tie_break : a.empty();
}

}  // namespace tracezoom
