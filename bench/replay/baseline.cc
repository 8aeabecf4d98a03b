#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "bench/replay/report.h"
#include "index/storage/storage.h"

namespace tracezoom {
namespace {

// Waking a thread can take this long, so a smaller difference says nothing.
constexpr double kNoiseMs = 0.1;
// With fewer, p99 rests on a handful of requests.
constexpr uint64_t kMinRequestsForP99 = 1000;

void ComparePass(const api::BenchPass& now, const api::BenchPass& before, double tolerance_percent,
                 std::vector<std::string>& regressions) {
  const auto compare = [&](absl::string_view what, double now_ms, double before_ms) {
    if (now_ms <= before_ms * (1 + tolerance_percent / 100) + kNoiseMs) return;
    regressions.push_back(
        absl::StrFormat("%s %s rose from %.3f ms to %.3f ms", now.name(), what, before_ms, now_ms));
  };
  compare("p50", now.all().p50_ms(), before.all().p50_ms());
  compare("p90", now.all().p90_ms(), before.all().p90_ms());
  if (std::min(now.all().requests(), before.all().requests()) >= kMinRequestsForP99) {
    compare("p99", now.all().p99_ms(), before.all().p99_ms());
  }
  for (int i = 0; i < std::min(now.zooms_size(), before.zooms_size()); ++i) {
    compare(absl::StrCat("p50 at zoom ", now.zooms(i).zoom()), now.zooms(i).p50_ms(),
            before.zooms(i).p50_ms());
  }
  if (now.all().errors() > before.all().errors()) {
    regressions.push_back(absl::StrCat(now.name(), " errors rose from ", before.all().errors(),
                                       " to ", now.all().errors()));
  }
}

}  // namespace

absl::StatusOr<api::BenchReport> ReadReport(const std::string& path) {
  TZ_ASSIGN_OR_RETURN(const std::string json, ReadFile(path));
  api::BenchReport report;
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  if (google::protobuf::util::JsonStringToMessage(json, &report, options).ok() &&
      report.passes_size() > 0) {
    return report;
  }
  return absl::InvalidArgumentError(
      absl::StrCat(path, " is no baseline. Make one with `tracezoom bench --json`."));
}

absl::StatusOr<std::vector<std::string>> FindRegressions(const api::BenchReport& report,
                                                         const api::BenchReport& baseline,
                                                         double tolerance_percent) {
  std::string differences;
  {
    google::protobuf::util::MessageDifferencer differencer;
    differencer.ReportDifferencesToString(&differences);
    differencer.Compare(baseline.workload(), report.workload());
  }
  if (!differences.empty()) {
    return absl::FailedPreconditionError(
        absl::StrCat("the baseline is of another workload (",
                     absl::StrReplaceAll(absl::StripAsciiWhitespace(differences), {{"\n", "; "}}),
                     "). Use the same trace and flags, or make a new baseline."));
  }
  std::vector<std::string> regressions;
  for (int i = 0; i < std::min(report.passes_size(), baseline.passes_size()); ++i) {
    ComparePass(report.passes(i), baseline.passes(i), tolerance_percent, regressions);
  }
  return regressions;
}

}  // namespace tracezoom
