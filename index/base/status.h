#ifndef TRACEZOOM_INDEX_BASE_STATUS_H_
#define TRACEZOOM_INDEX_BASE_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#define TZ_RETURN_IF_ERROR(expression)                                            \
  do {                                                                            \
    if (absl::Status tz_status = (expression); !tz_status.ok()) return tz_status; \
  } while (false)

// TZ_ASSIGN_OR_RETURN(auto value, FunctionThatGivesStatusOr());
#define TZ_ASSIGN_OR_RETURN(target, expression) \
  TZ_ASSIGN_THROUGH(TZ_CONCAT(tz_result_, __LINE__), target, expression)
#define TZ_ASSIGN_THROUGH(result, target, expression)  \
  auto result = (expression);                          \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
#define TZ_CONCAT(a, b) TZ_CONCAT_TOKENS(a, b)
#define TZ_CONCAT_TOKENS(a, b) a##b

namespace tracezoom {

// `status` with "CONTEXT: " before its message. OK stays OK.
absl::Status InContext(absl::string_view context, const absl::Status& status);

// The status for the current errno, as "cannot ACTION PATH: CAUSE".
absl::Status ErrnoError(absl::string_view action, absl::string_view path);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_BASE_STATUS_H_
