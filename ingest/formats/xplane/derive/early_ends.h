#ifndef TRACEZOOM_INGEST_FORMATS_XPLANE_DERIVE_EARLY_ENDS_H_
#define TRACEZOOM_INGEST_FORMATS_XPLANE_DERIVE_EARLY_ENDS_H_

#include <cstdint>
#include <map>
#include <optional>

#include "absl/strings/string_view.h"
#include "index/model/diagnostics.h"
#include "index/model/time.h"
#include "ingest/formats/xplane/dictionary.h"

namespace tracezoom {

// What a host launches work on: the TPU with this ordinal, or kAnyGpu. A call does not reliably
// name its GPU, and all GPUs share the profiler's buffer.
using LaunchTarget = uint64_t;
inline constexpr LaunchTarget kAnyGpu = ~uint64_t{0};

// Nothing if the host's event with these stats launches no work.
std::optional<LaunchTarget> TargetOfLaunch(const RoleStats& stats);
std::optional<LaunchTarget> TargetOfPlane(PlaneKind kind, absl::string_view name);

// Finds devices whose events stop long before the host stops launching work on them, as they do
// when the profiler's buffer is full. Not thread-safe.
class EarlyEnds {
 public:
  void AddLaunch(LaunchTarget target, WidePicos time);
  void AddWork(LaunchTarget target, WidePicos start, WidePicos end);
  // A device with no work at all was not traced, and is not reported.
  void Report(Diagnostics& diagnostics) const;

 private:
  struct Times {
    std::optional<WidePicos> first_work;
    WidePicos work_end = 0;
    std::optional<WidePicos> last_launch;
  };
  std::map<LaunchTarget, Times> targets_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_XPLANE_DERIVE_EARLY_ENDS_H_
