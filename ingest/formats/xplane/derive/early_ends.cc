#include "ingest/formats/xplane/derive/early_ends.h"

#include <algorithm>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace tracezoom {
namespace {

constexpr absl::string_view kTpuPlane = "/device:TPU:";
// No host has so many. It bounds the memory that a damaged file takes.
constexpr uint64_t kMaxOrdinal = 4096;

// The last launches of any profile may have had no time to run. So a gap counts only if it is this
// long, and this part of the time from the device's first work to its last launch.
constexpr Picos kShortestGap = 100 * kMillisecond;
constexpr int kSmallestPart = 10;

}  // namespace

std::optional<LaunchTarget> TargetOfLaunch(const RoleStats& stats) {
  if (stats.Has(StatRole::kCorrelationId) &&
      (stats.Has(StatRole::kKernelDetails) || stats.Has(StatRole::kHloOp))) {
    return kAnyGpu;
  }
  // The callback at a program's end has the same stats, but as a consumer.
  const bool enqueues = stats.Has(StatRole::kRunId) && stats.Has(StatRole::kProducerId) &&
                        stats.Has(StatRole::kDeviceOrdinal);
  if (!enqueues || stats.Number(StatRole::kDeviceOrdinal) > kMaxOrdinal) return std::nullopt;
  return stats.Number(StatRole::kDeviceOrdinal);
}

std::optional<LaunchTarget> TargetOfPlane(PlaneKind kind, absl::string_view name) {
  if (kind == PlaneKind::kGpu) return kAnyGpu;
  LaunchTarget ordinal = 0;
  if (absl::ConsumePrefix(&name, kTpuPlane) && absl::SimpleAtoi(name, &ordinal)) return ordinal;
  return std::nullopt;
}

void EarlyEnds::AddLaunch(LaunchTarget target, WidePicos time) {
  std::optional<WidePicos>& last = targets_[target].last_launch;
  last = std::max(last.value_or(time), time);
}

void EarlyEnds::AddWork(LaunchTarget target, WidePicos start, WidePicos end) {
  Times& times = targets_[target];
  times.work_end = times.first_work ? std::max(times.work_end, end) : end;
  times.first_work = std::min(times.first_work.value_or(start), start);
}

void EarlyEnds::Report(Diagnostics& diagnostics) const {
  std::string message;
  uint64_t count = 0;
  for (const auto& [target, times] : targets_) {
    if (!times.first_work || !times.last_launch) continue;
    const WidePicos gap = *times.last_launch - times.work_end;
    if (gap < kShortestGap || gap < (*times.last_launch - *times.first_work) / kSmallestPart)
      continue;
    if (count++ > 0) continue;
    message = absl::StrCat(
        "The events of ", target == kAnyGpu ? "the GPUs" : absl::StrCat(kTpuPlane, target),
        " stop ", Narrow(gap / kMillisecond),
        " ms before the host stops launching work there. The profiler's buffer was probably full: "
        "capture a shorter time, or trace fewer chips or raise a GPU's limits with `capture "
        "--option`.");
  }
  if (count > 0)
    diagnostics.Add({Finding::kWarning, "device_ends_early", message}, std::nullopt, count);
}

}  // namespace tracezoom
