#include "tests/query/xprof/page_model.h"

#include <simdjson.h>

#include <cmath>
#include <stdexcept>

namespace tracezoom {
namespace {

using simdjson::dom::element;

Picos FromMicroseconds(double time) { return std::llround(time * kMicrosecond); }
std::string Text(element value) { return value.get_c_str().value(); }
uint64_t CountOrZero(simdjson::simdjson_result<element> value) {
  return value.error() != simdjson::SUCCESS ? 0 : value.get_uint64().value();
}

PageEvent ParseSlice(element event) {
  const auto has = [&](const char* key) { return event[key].error() == simdjson::SUCCESS; };
  return {.pid = event["pid"],
          .tid = event["tid"],
          .name = Text(event["name"]),
          .start = FromMicroseconds(event["ts"]),
          .duration = FromMicroseconds(event["dur"]),
          .z = event["z"],
          .uid = CountOrZero(event["args"]["uid"]),
          .flow_out = has("flow_out") ? CountOrZero(event["bind_id"]) : 0,
          .flow_in = has("flow_in") ? CountOrZero(event["bind_id"]) : 0,
          .args = simdjson::minify(event["args"].value())};
}

}  // namespace

PageModel::PageModel(const std::string& json) {
  simdjson::dom::parser parser;
  const element answer = parser.parse(json);
  fetches_on_zoom = answer["filteredByVisibility"];
  uint64_t samples = 0;
  for (const element event : answer["traceEvents"]) {
    const std::string phase = Text(event["ph"]);
    const std::string name = Text(event["name"]);
    if (phase == "X") {
      events.push_back(ParseSlice(event));
    } else if (phase == "C") {
      for (const element entry : event["entries"]) {
        counters[name].emplace_back(FromMicroseconds(entry.at(0)), double{entry.at(1)});
        ++samples;
      }
    } else if (name == "process_name") {
      processes[event["pid"]] = Text(event["args"]["name"]);
    } else if (name == "thread_name") {
      threads[{uint64_t{event["pid"]}, uint64_t{event["tid"]}}] = Text(event["args"]["name"]);
    }
  }
  if (CountOrZero(answer["returnedEventsSize"]) != events.size() + samples) {
    throw std::runtime_error("returnedEventsSize is wrong");
  }
}

std::vector<std::string> PageModel::Names() const {
  std::vector<std::string> names;
  names.reserve(events.size());
  for (const PageEvent& event : events) names.push_back(event.name);
  return names;
}

}  // namespace tracezoom
