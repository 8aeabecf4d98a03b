// Enums that users choose from by name. Each has a `NamesOf(Enum)`, in the order of its values.

#ifndef TRACEZOOM_QUERY_ANALYSIS_CHOICE_H_
#define TRACEZOOM_QUERY_ANALYSIS_CHOICE_H_

#include <algorithm>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tracezoom {

template <typename Enum>
const char* NameOf(Enum value) {
  return NamesOf(value)[static_cast<size_t>(value)];
}

template <typename Enum>
absl::Status ParseChoice(absl::string_view text, Enum& value) {
  const auto names = NamesOf(value);
  const auto name = std::find(names.begin(), names.end(), text);
  if (name == names.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat("\"", text, "\" is none of ", absl::StrJoin(names, ", ")));
  }
  value = static_cast<Enum>(name - names.begin());
  return absl::OkStatus();
}

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ANALYSIS_CHOICE_H_
