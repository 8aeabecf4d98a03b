#ifndef TRACEZOOM_QUERY_CATALOG_SHIFTED_RUNS_H_
#define TRACEZOOM_QUERY_CATALOG_SHIFTED_RUNS_H_

#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "query/engine/clocks.h"

namespace tracezoom {

// Remembers the last few runs that were given other clocks, since aligning hosts scans them all.
// Thread-safe.
class ShiftedRuns {
 public:
  absl::StatusOr<std::shared_ptr<const Run>> Get(const Run& run, const ClockOptions& clocks);

 private:
  static constexpr size_t kKept = 4;

  struct Shifted {
    std::string version;  // Of the run that it was made from.
    ClockOptions clocks;
    std::shared_ptr<const Run> run;
  };

  std::mutex mutex_;
  std::deque<Shifted> shifted_;  // The oldest first.
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_CATALOG_SHIFTED_RUNS_H_
