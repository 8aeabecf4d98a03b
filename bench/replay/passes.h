// Asks a target for views, and times the answers.

#ifndef TRACEZOOM_BENCH_REPLAY_PASSES_H_
#define TRACEZOOM_BENCH_REPLAY_PASSES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "bench/replay/target.h"

namespace tracezoom {

struct TimedRequest {
  uint32_t view = 0;  // Its place in the plan.
  bool failed = false;
  double seconds = 0;
  uint64_t bytes = 0;
  uint64_t items = 0;
};

struct Pass {
  std::string name;
  double seconds = 0;
  std::vector<TimedRequest> samples;
  std::string first_error;
};

struct Load {
  uint32_t clients = 1;
  // Requests a second, over all clients. At 0, each client asks again as soon as it is answered.
  uint32_t rate = 0;
  uint32_t repeats = 3;
};

// One client asks for each view for the first time. With the clock stopped, it decodes each answer
// to count its items. Ends at the first failure, since errors are not worth timing.
absl::StatusOr<Pass> RunColdPass(const BenchTarget& target, const std::vector<View>& views);

// Asks for the views of `cold` again, and takes the counts of items from there, so that the clients
// do nothing but ask. At a fixed rate a request is timed from when it was due, however late it is
// sent: a stall then counts against every request that it holds up.
Pass RunWarmPass(const BenchTarget& target, const std::vector<View>& views, const Pass& cold,
                 const Load& load);

}  // namespace tracezoom

#endif  // TRACEZOOM_BENCH_REPLAY_PASSES_H_
