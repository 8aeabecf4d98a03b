#include "query/catalog/shifted_runs.h"

namespace tracezoom {

absl::StatusOr<std::shared_ptr<const Run>> ShiftedRuns::Get(const Run& run,
                                                            const ClockOptions& clocks) {
  const std::lock_guard lock(mutex_);
  for (const Shifted& known : shifted_) {
    if (known.version == run.version() && known.clocks == clocks) return known.run;
  }
  TZ_ASSIGN_OR_RETURN(std::shared_ptr<const Run> shifted, ShiftClocks(run, clocks));
  if (shifted_.size() == kKept) shifted_.pop_front();
  shifted_.push_back({run.version(), clocks, shifted});
  return shifted;
}

}  // namespace tracezoom
