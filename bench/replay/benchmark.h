#ifndef TRACEZOOM_BENCH_REPLAY_BENCHMARK_H_
#define TRACEZOOM_BENCH_REPLAY_BENCHMARK_H_

#include <functional>
#include <optional>
#include <string>

#include "bench/replay/report.h"

namespace tracezoom {

struct BenchmarkOptions {
  std::string location;  // A path or a URL.
  std::string route;     // "index", "api" or "xprof".
  TargetOptions target;
  ViewOptions views;
  Load load;
  // What zoom 1 shows. By default the whole run.
  std::optional<Picos> start;
  std::optional<Picos> end;
};

struct BenchmarkResult {
  api::BenchReport report;
  std::vector<View> views;
  std::vector<Pass> passes;
};

// `open_run` is called, and timed, if the route is "index".
absl::StatusOr<BenchmarkResult> RunBenchmark(
    const BenchmarkOptions& options,
    const std::function<absl::StatusOr<std::shared_ptr<const Run>>()>& open_run);

}  // namespace tracezoom

#endif  // TRACEZOOM_BENCH_REPLAY_BENCHMARK_H_
