// The serial part of indexing: the CPU time outside parallel sections, which no number of cores
// would shorten. Sections that exclude only their own kind count too, though they may overlap each
// other. The trace is $TRACEZOOM_BENCH_TRACE, or else a generated one.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>

#include "bench/suites/fixtures.h"
#include "index/base/cgroup.h"
#include "index/base/cpu_section.h"
#include "index/storage/path.h"
#include "index/write/build_options.h"
#include "ingest/indexing/indexer.h"

namespace tracezoom {
namespace {

double ProcessCpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void SerialPart(benchmark::State& state) {
  const char* const chosen = std::getenv("TRACEZOOM_BENCH_TRACE");
  const std::string trace = chosen != nullptr ? chosen : GeneratedTrace(10);
  const int threads = static_cast<int>(state.range(0));
  const IndexOptions options{.index_dir = JoinPath(BenchFolder(), "serial"),
                             .memory_bytes = DefaultIndexingBytes(threads, AvailableMemoryBytes()),
                             .threads = threads};
  std::filesystem::remove_all(options.index_dir);
  ResetPeakMemory();
  CpuSection::StartCounting();
  const absl::Duration parallel_before = CpuSection::ParallelTime();
  const double cpu_before_s = ProcessCpuSeconds();
  while (state.KeepRunning()) {
    Progress progress;
    state.counters["slices"] =
        static_cast<double>(OrExit(EnsureIndex(trace, options, progress)).manifest.slices());
  }
  const double cpu_s = ProcessCpuSeconds() - cpu_before_s;
  state.counters["cpu_s"] = cpu_s;
  state.counters["serial_s"] =
      cpu_s - absl::ToDoubleSeconds(CpuSection::ParallelTime() - parallel_before);
  state.counters["peak_mb"] = PeakMemoryMb();
  std::filesystem::remove_all(options.index_dir);
}

BENCHMARK(SerialPart)
    ->ArgName("threads")
    ->Arg(16)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace tracezoom
