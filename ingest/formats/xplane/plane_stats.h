#ifndef TRACEZOOM_INGEST_FORMATS_XPLANE_PLANE_STATS_H_
#define TRACEZOOM_INGEST_FORMATS_XPLANE_PLANE_STATS_H_

#include <cstddef>

#include "absl/functional/function_ref.h"
#include "ingest/formats/xplane/plane.h"

namespace tracezoom {

// The stat of the plane "Task Environment" that tells when the profile began, in ns from 1970.
inline constexpr absl::string_view kProfileStartStat = "profile_start_time";
// The stat of a TPU's plane that counts what its profiler dropped.
inline constexpr absl::string_view kDroppedTracesStat = "dropped_traces";

// Calls `use(name, stat)` for each of the plane's own stats, with the text of a kRef filled in.
// `memory_bytes` bounds the names that are kept decoded.
absl::Status ForEachPlaneStat(const Plane& plane, FileWindow& window, size_t memory_bytes,
                              absl::FunctionRef<void(absl::string_view, const XStat&)> use);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_XPLANE_PLANE_STATS_H_
