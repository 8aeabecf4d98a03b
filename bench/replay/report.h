// From samples to figures, and what can be made of those.

#ifndef TRACEZOOM_BENCH_REPLAY_REPORT_H_
#define TRACEZOOM_BENCH_REPLAY_REPORT_H_

#include <string>
#include <vector>

#include "bench/replay/passes.h"
#include "proto/bench.pb.h"

namespace tracezoom {

// Percentiles are by nearest rank, so each is a time that some request took.
api::BenchPass Summarize(const Pass& pass, const std::vector<View>& views);

// A line for each request.
std::string SamplesCsv(const std::vector<Pass>& passes, const std::vector<View>& views);

// Latency and items by zoom.
std::string PlotSvg(const api::BenchReport& report);

// Reads what --json printed.
absl::StatusOr<api::BenchReport> ReadReport(const std::string& path);

// A sentence for each way in which `report` is more than `tolerance_percent` slower than
// `baseline`. FailedPrecondition if their workloads differ.
absl::StatusOr<std::vector<std::string>> FindRegressions(const api::BenchReport& report,
                                                         const api::BenchReport& baseline,
                                                         double tolerance_percent);

}  // namespace tracezoom

#endif  // TRACEZOOM_BENCH_REPLAY_REPORT_H_
