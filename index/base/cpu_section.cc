#include "index/base/cpu_section.h"

#include <atomic>
#include <cstdint>
#include <ctime>
#include <utility>

namespace tracezoom {
namespace {

std::atomic<bool> counts_sections = false;
std::atomic<int64_t> parallel_ns = 0;

}  // namespace

void CpuSection::StartCounting() { counts_sections = true; }

absl::Duration CpuSection::ParallelTime() { return absl::Nanoseconds(parallel_ns.load()); }

CpuSection::Kind CpuSection::Enter(Kind kind) {
  thread_local Kind current = kSerial;
  thread_local int64_t since_ns = 0;
  if (!counts_sections || kind == current) return current;
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  const int64_t now_ns = now.tv_sec * 1'000'000'000 + now.tv_nsec;
  if (current == kParallel) parallel_ns += now_ns - since_ns;
  since_ns = now_ns;
  return std::exchange(current, kind);
}

}  // namespace tracezoom
