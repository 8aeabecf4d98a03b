#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/str_format.h"
#include "bench/replay/report.h"

namespace tracezoom {
namespace {

double Rounded(double value) { return std::round(value * 1000) / 1000; }

// Any of a pass's samples.
class Tally {
 public:
  void Add(const TimedRequest& sample) {
    ++requests_;
    waited_seconds_ += sample.seconds;
    if (sample.failed) return;
    seconds_.push_back(sample.seconds);
    bytes_ += sample.bytes;
    items_ += sample.items;
  }

  double waited_seconds() const { return waited_seconds_; }

  // `seconds` is how much of the pass went on these.
  api::BenchFigures Figures(double seconds) {
    api::BenchFigures figures;
    const size_t answers = seconds_.size();
    figures.set_requests(requests_);
    figures.set_errors(requests_ - answers);
    if (answers == 0) return figures;
    std::ranges::sort(seconds_);
    const auto percentile_ms = [&](size_t percent) {
      return Rounded(1000 * seconds_[(answers * percent + 99) / 100 - 1]);
    };
    figures.set_p50_ms(percentile_ms(50));
    figures.set_p90_ms(percentile_ms(90));
    figures.set_p99_ms(percentile_ms(99));
    figures.set_max_ms(percentile_ms(100));
    if (seconds > 0) figures.set_requests_per_second(Rounded(answers / seconds));
    figures.set_mean_bytes((bytes_ + answers / 2) / answers);
    figures.set_mean_items((items_ + answers / 2) / answers);
    return figures;
  }

 private:
  uint64_t requests_ = 0;
  double waited_seconds_ = 0;
  std::vector<double> seconds_;
  uint64_t bytes_ = 0;
  uint64_t items_ = 0;
};

}  // namespace

api::BenchPass Summarize(const Pass& pass, const std::vector<View>& views) {
  Tally all;
  std::map<uint64_t, Tally> by_zoom;
  for (const TimedRequest& sample : pass.samples) {
    all.Add(sample);
    by_zoom[views[sample.view].zoom].Add(sample);
  }
  api::BenchPass summary;
  summary.set_name(pass.name);
  summary.set_seconds(Rounded(pass.seconds));
  if (!pass.first_error.empty()) summary.set_first_error(pass.first_error);
  *summary.mutable_all() = all.Figures(pass.seconds);
  for (auto& [zoom, tally] : by_zoom) {
    // Zooms are mixed in time, so each is charged for its share of all the waiting.
    api::BenchFigures& figures = *summary.add_zooms();
    figures = tally.Figures(pass.seconds * tally.waited_seconds() / all.waited_seconds());
    figures.set_zoom(zoom);
  }
  return summary;
}

std::string SamplesCsv(const std::vector<Pass>& passes, const std::vector<View>& views) {
  std::string csv = "pass,zoom,start_ns,end_ns,latency_ms,bytes,items,failed\n";
  for (const Pass& pass : passes) {
    for (const TimedRequest& sample : pass.samples) {
      const View& view = views[sample.view];
      absl::StrAppendFormat(&csv, "%s,%d,%s,%s,%.4f,%d,%d,%d\n", pass.name, view.zoom,
                            DecimalTime(view.start, kNanosecond),
                            DecimalTime(view.end, kNanosecond), sample.seconds * 1000, sample.bytes,
                            sample.items, sample.failed);
    }
  }
  return csv;
}

}  // namespace tracezoom
