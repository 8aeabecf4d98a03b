#ifndef TRACEZOOM_CLI_FINDINGS_H_
#define TRACEZOOM_CLI_FINDINGS_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "cli/terminal.h"

namespace tracezoom {

// A line about a stored::Finding or an api::Finding, in `file` if that is not empty.
template <typename Message>
std::string DescribeFinding(const Message& finding, absl::string_view file) {
  return absl::StrCat(
      file, file.empty() ? "" : ": ", finding.message(), " (", finding.kind(), ", ",
      Counted(finding.count(), "time"),
      finding.has_first_offset() ? absl::StrCat(", first at byte ", finding.first_offset()) : "",
      ")");
}

}  // namespace tracezoom

#endif  // TRACEZOOM_CLI_FINDINGS_H_
