// Reads what a benchmark needs from answers in JSON. Each fails if the answer is of another kind.

#ifndef TRACEZOOM_BENCH_REPLAY_JSON_ANSWERS_H_
#define TRACEZOOM_BENCH_REPLAY_JSON_ANSWERS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "bench/replay/views.h"
#include "index/base/status.h"

namespace tracezoom {

absl::StatusOr<uint64_t> CountViewportItems(const std::string& json);

// Of XProf's /data: its slices and counter samples.
absl::StatusOr<uint64_t> CountXProfItems(const std::string& json);
absl::StatusOr<Terrain> ReadXProfTimespan(const std::string& json);

// The strings in a list or, given a `key`, those under that key of its objects.
absl::StatusOr<std::vector<std::string>> ReadNames(const std::string& json,
                                                   const char* key = nullptr);

}  // namespace tracezoom

#endif  // TRACEZOOM_BENCH_REPLAY_JSON_ANSWERS_H_
