#include "bench/replay/benchmark.h"

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "bench/replay/connection.h"

namespace tracezoom {
namespace {

api::BenchWorkload Describe(const BenchmarkOptions& options, const Terrain& terrain) {
  const bool is_xprof = options.route == "xprof";
  api::BenchWorkload workload;
  workload.set_route(options.route);
  workload.set_format(options.target.as_json || is_xprof ? "json" : "protobuf");
  workload.set_encoding(options.target.encoding);
  workload.set_seed(options.views.seed);
  workload.set_views(options.views.count);
  workload.set_rows(is_xprof ? 0 : options.views.rows);
  workload.set_resolution(options.target.resolution);
  workload.set_max_zoom(options.views.max_zoom);
  workload.set_start_ms(static_cast<double>(terrain.start) / kMillisecond);
  workload.set_end_ms(static_cast<double>(terrain.end) / kMillisecond);
  workload.set_clients(options.load.clients);
  workload.set_rate(options.load.rate);
  return workload;
}

}  // namespace

absl::StatusOr<BenchmarkResult> RunBenchmark(
    const BenchmarkOptions& options,
    const std::function<absl::StatusOr<std::shared_ptr<const Run>>()>& open_run) {
  BenchmarkResult result;
  api::BenchReport& report = result.report;
  const absl::Time began = absl::Now();
  std::unique_ptr<BenchTarget> target;
  if (options.route == "index") {
    TZ_ASSIGN_OR_RETURN(std::shared_ptr<const Run> run, open_run());
    target = IndexTarget(std::move(run), options.target);
    report.set_target(options.location);
  } else {
    target = (options.route == "xprof" ? XProfTarget : ApiTarget)(options.location, options.target);
    report.set_target(PublicUrl(options.location));
  }
  TZ_ASSIGN_OR_RETURN(Terrain terrain, target->Survey());
  report.set_open_ms(static_cast<double>(absl::ToInt64Microseconds(absl::Now() - began)) / 1000);
  report.set_run(target->run_name());

  terrain.start = options.start.value_or(terrain.start);
  terrain.end = options.end.value_or(terrain.end);
  if (terrain.end <= terrain.start) {
    return absl::FailedPreconditionError(
        absl::StrCat("the run ", report.run(), " has nothing to zoom into from ",
                     ReadableTime(terrain.start), " to ", ReadableTime(terrain.end)));
  }
  *report.mutable_workload() = Describe(options, terrain);
  result.views = PlanViews(terrain, options.views);

  TZ_ASSIGN_OR_RETURN(result.passes.emplace_back(), RunColdPass(*target, result.views));
  if (options.load.repeats > 0) {
    result.passes.push_back(RunWarmPass(*target, result.views, result.passes[0], options.load));
  }
  for (const Pass& pass : result.passes) *report.add_passes() = Summarize(pass, result.views);
  return result;
}

}  // namespace tracezoom
