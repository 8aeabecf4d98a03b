#include "query/scan/arg_filter.h"

#include <re2/re2.h>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tracezoom {
namespace {

using Relation = ArgTest::Relation;

std::optional<ArgNumber> ParseNumber(absl::string_view text) {
  if (int64_t number = 0; absl::SimpleAtoi(text, &number)) return number;
  if (uint64_t number = 0; absl::SimpleAtoi(text, &number)) return number;
  if (double number = 0; absl::SimpleAtod(text, &number)) return number;
  return std::nullopt;
}

// Whether two JSON texts differ only in the space between their tokens.
bool IsSameJson(absl::string_view a, absl::string_view b) {
  bool is_in_string = false;
  bool is_escaped = false;
  for (;; a.remove_prefix(1), b.remove_prefix(1)) {
    if (!is_in_string) {
      a = absl::StripLeadingAsciiWhitespace(a);
      b = absl::StripLeadingAsciiWhitespace(b);
    }
    if (a.empty() || b.empty() || a[0] != b[0]) return a.empty() && b.empty();
    if (a[0] == '"' && !is_escaped) is_in_string = !is_in_string;
    is_escaped = a[0] == '\\' && !is_escaped;
  }
}

// `number` is what `text` spells, if anything.
bool IsEqual(const Arg::Value& value, const std::string& text, std::optional<ArgNumber> number) {
  if (const auto* string = std::get_if<absl::string_view>(&value)) return *string == text;
  if (const auto* json = std::get_if<JsonValue>(&value)) return IsSameJson(json->text, text);
  return (number && NumberOf(value) == number) || ArgText(value) == text;
}

}  // namespace

std::optional<ArgNumber> NumberOf(const Arg::Value& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) return *number;
  if (const auto* number = std::get_if<uint64_t>(&value)) return *number;
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* text = std::get_if<absl::string_view>(&value)) return ParseNumber(*text);
  return std::nullopt;
}

ArgTest ArgTest::Parse(absl::string_view test) {
  static const LazyRE2 kComparison = {R"(([^=]+?) *([<>]=?) *([-+]?\.?\d[^=<>]*))"};
  std::string key;
  std::string sign;
  std::string bound;
  if (RE2::FullMatch({test.data(), test.size()}, *kComparison, &key, &sign, &bound)) {
    const Relation strict = sign[0] == '<' ? Relation::kLess : Relation::kGreater;
    const Relation loose = sign[0] == '<' ? Relation::kAtMost : Relation::kAtLeast;
    return {key, bound, sign.size() == 1 ? strict : loose, ParseNumber(bound)};
  }
  const size_t equals = test.find('=');
  if (equals == absl::string_view::npos) return {std::string(test)};
  absl::string_view left = test.substr(0, equals);
  const Relation relation = absl::ConsumeSuffix(&left, "!") ? Relation::kUnequal : Relation::kEqual;
  const absl::string_view right = test.substr(equals + 1);
  return {std::string(left), std::string(right), relation, ParseNumber(right)};
}

absl::Status ArgTest::Check() const {
  if (relation <= Relation::kUnequal || bound) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("\"", key, "\" is compared with \"",
                                                 text.value_or(""),
                                                 "\", which is no number such as 1500 or 1.5e3"));
}

bool ArgTest::Admits(const Arg::Value* value) const {
  if (value == nullptr || !text) return value != nullptr;
  if (relation <= Relation::kUnequal) {
    return IsEqual(*value, *text, bound) == (relation == Relation::kEqual);
  }
  const std::optional<ArgNumber> number = NumberOf(*value);
  if (!number || !bound) return false;
  if (*number == *bound) return relation == Relation::kAtMost || relation == Relation::kAtLeast;
  return relation <= Relation::kAtMost ? *number < *bound : *number > *bound;
}

}  // namespace tracezoom
