// An answer to XProf's page, taken apart as the page would.

#ifndef TRACEZOOM_TESTS_QUERY_XPROF_PAGE_MODEL_H_
#define TRACEZOOM_TESTS_QUERY_XPROF_PAGE_MODEL_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "index/model/time.h"

namespace tracezoom {

struct PageEvent {
  uint64_t pid = 0;
  uint64_t tid = 0;
  std::string name;
  Picos start = 0;
  Picos duration = 0;
  uint64_t z = 0;
  uint64_t uid = 0;
  uint64_t flow_out = 0;  // Its bind_id, if it is such an end.
  uint64_t flow_in = 0;
  std::string args;  // As JSON.
};

struct PageModel {
  // Throws if `json` is not a valid answer.
  explicit PageModel(const std::string& json);

  std::vector<std::string> Names() const;

  bool fetches_on_zoom = false;
  std::map<uint64_t, std::string> processes;
  std::map<std::pair<uint64_t, uint64_t>, std::string> threads;
  std::vector<PageEvent> events;
  std::map<std::string, std::vector<std::pair<Picos, double>>> counters;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_TESTS_QUERY_XPROF_PAGE_MODEL_H_
