// Up to a billion slices in one host. They go from the generator straight to the builder, since a
// file of them would take 28 GB more; the time includes generating them. The index is then opened,
// explored as `tracezoom bench` does it, and removed.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <filesystem>

#include "absl/time/clock.h"
#include "bench/generator/generator.h"
#include "bench/replay/views.h"
#include "bench/suites/fixtures.h"
#include "index/base/parallel.h"
#include "index/storage/path.h"
#include "index/write/index_builder.h"
#include "query/engine/viewport.h"

namespace tracezoom {
namespace {

double MillisecondsSince(absl::Time start) {
  return absl::ToDoubleMilliseconds(absl::Now() - start);
}

// Sorted. The caches start empty.
std::vector<double> ViewportMilliseconds(const Run& run) {
  Terrain terrain{run.start(), run.end()};
  for (const Track* track : OrExit(ResolveTracks(run, {}))) {
    terrain.tracks.push_back(
        {static_cast<uint64_t>(track->id), track->rows, track->events, track->start, track->end});
  }
  std::vector<double> times;
  for (const View& view : PlanViews(terrain, {})) {
    ViewportRequest request{.scope = {view.start, view.end}};
    for (const View::Rows& rows : view.rows) {
      request.scope.tracks.push_back(std::to_string(rows.track));
      request.rows_by_track[TrackId{rows.track}] = {rows.first, rows.last};
    }
    const absl::Time start = absl::Now();
    benchmark::DoNotOptimize(OrExit(QueryViewport(run, request)).SerializeAsString());
    times.push_back(MillisecondsSince(start));
  }
  std::ranges::sort(times);
  return times;
}

void Scale(benchmark::State& state) {
  const std::string folder = JoinPath(BenchFolder(), "scale.tzindex");
  std::filesystem::remove_all(folder);
  std::filesystem::create_directories(folder);
  const GeneratorOptions generated{.slices = static_cast<uint64_t>(state.range(0) * kMillion)};
  const BuildOptions options{folder, folder, AvailableCores()};
  const auto events = [&](EventSink& sink) {
    return GenerateEvents(generated, sink, options.threads);
  };
  ResetPeakMemory();
  while (state.KeepRunning()) {
    Progress progress;
    OrExit(BuildIndex({.name = "generated"}, events, options, progress));
  }
  state.SetItemsProcessed(static_cast<int64_t>(generated.slices));
  state.counters["peak_mb"] = PeakMemoryMb();

  const absl::Time start = absl::Now();
  const auto run = OpenIndexAsRun(folder);
  state.counters["open_ms"] = MillisecondsSince(start);
  OrExit(QueryViewport(*run, {}));
  state.counters["open_and_first_viewport_ms"] = MillisecondsSince(start);
  const std::vector<double> times = ViewportMilliseconds(*run);
  state.counters["p50_ms"] = times[times.size() / 2];
  state.counters["p99_ms"] = times[times.size() * 99 / 100];
  std::filesystem::remove_all(folder);
}

BENCHMARK(Scale)
    ->ArgName("millions")
    ->Arg(10)
    ->Arg(1000)
    ->Iterations(1)
    ->UseRealTime()
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace tracezoom
