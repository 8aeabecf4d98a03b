#ifndef TRACEZOOM_INDEX_BASE_TEXT_H_
#define TRACEZOOM_INDEX_BASE_TEXT_H_

#include <string>

#include "absl/strings/string_view.h"

namespace tracezoom {

bool IsValidUtf8(absl::string_view text);

// `text` with U+FFFD in place of each byte that is not part of a valid sequence.
std::string ToValidUtf8(absl::string_view text);

// Orders runs of digits by their value, so that "rank-2" comes before "rank-10".
bool NaturalLess(absl::string_view a, absl::string_view b);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_BASE_TEXT_H_
