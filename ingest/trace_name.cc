#include "ingest/trace_name.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "index/base/text.h"

namespace tracezoom {

TraceName ParseTraceName(absl::string_view name) {
  TraceName parsed{name};
  if (!absl::ConsumeSuffix(&name, ".gz") && !absl::ConsumeSuffix(&name, ".zst")) {
    absl::ConsumeSuffix(&name, ".zstd");
  }
  for (const absl::string_view ending :
       {".xplane.pb", ".pt.trace.json", ".trace.json", ".json", ".jsonl", ".ndjson", ".trace"}) {
    if (name.size() == ending.size() || !absl::ConsumeSuffix(&name, ending)) continue;
    const bool is_xspace = ending == ".xplane.pb";
    return {name, is_xspace, true, is_xspace || absl::EndsWith(ending, ".trace.json")};
  }
  return parsed;
}

std::string HostNameOf(absl::string_view file_name) {
  return ToValidUtf8(ParseTraceName(file_name).host);
}

std::string NoProfileMessage(const std::string& folder) {
  return absl::StrCat("no profile was found in ", folder,
                      " or any folder below it. Looked for *.xplane.pb (as in "
                      "plugins/profile/SESSION/HOST.xplane.pb), *.trace, and Trace Event JSON in "
                      "*.json or *.jsonl, each also with .gz or .zst.");
}

}  // namespace tracezoom
