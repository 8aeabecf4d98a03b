#include "bench/replay/json_answers.h"

#include <simdjson.h>

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace tracezoom {
namespace {

using simdjson::dom::array;
using simdjson::dom::element;

// Gives what `read` makes of the document. It may throw as simdjson does.
template <typename Read>
auto ReadJson(const std::string& json, absl::string_view kind, const Read& read)
    -> absl::StatusOr<decltype(read(element()))> {
  try {
    simdjson::dom::parser parser;
    return read(parser.parse(json).value());
  } catch (const simdjson::simdjson_error& error) {
    return absl::DataLossError(absl::StrCat("the answer is no ", kind, " (", error.what(),
                                            "). It begins: ", json.substr(0, 100)));
  }
}

Picos FromMilliseconds(double time) {
  constexpr double kLimit = 4e9;  // What fits, with room to subtract.
  return static_cast<Picos>(std::clamp(time, -kLimit, kLimit) * kMillisecond);
}

}  // namespace

absl::StatusOr<uint64_t> CountViewportItems(const std::string& json) {
  return ReadJson(json, "viewport", [](element viewport) {
    uint64_t items = 0;
    for (const char* list : {"rows", "counters"}) {
      for (const element row : array(viewport[list])) items += array(row["count"]).size();
    }
    return items;
  });
}

absl::StatusOr<uint64_t> CountXProfItems(const std::string& json) {
  return ReadJson(json, "trace", [](element trace) {
    uint64_t items = 0;
    for (const element event : array(trace["traceEvents"])) {
      std::string_view phase;
      if (event["ph"].get(phase) != simdjson::SUCCESS || phase == "M") continue;
      array samples;
      items += event["entries"].get(samples) == simdjson::SUCCESS ? samples.size() : 1;
    }
    return items;
  });
}

absl::StatusOr<Terrain> ReadXProfTimespan(const std::string& json) {
  return ReadJson(json, "trace with a fullTimespan", [](element trace) {
    const array span = trace["fullTimespan"];
    return Terrain{FromMilliseconds(span.at(0)), FromMilliseconds(span.at(1))};
  });
}

absl::StatusOr<std::vector<std::string>> ReadNames(const std::string& json, const char* key) {
  return ReadJson(json, "list of names", [key](element list) {
    std::vector<std::string> names;
    for (const element entry : array(list)) {
      names.emplace_back(std::string_view(key == nullptr ? entry : entry[key].value()));
    }
    return names;
  });
}

}  // namespace tracezoom
