#include "ingest/capture/plan.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "index/base/text.h"

namespace tracezoom {
namespace {

// Each host takes a thread and a connection.
constexpr size_t kMaxHosts = 4096;
constexpr Millis kWithoutEnd = std::chrono::years(100);

absl::Status ReadTargets(const api::CaptureRequest& request, CapturePlan& plan) {
  TZ_ASSIGN_OR_RETURN(plan.workers, ParseTpuAddresses(request.workers_list()));
  TZ_ASSIGN_OR_RETURN(plan.hosts, ParseAddresses(request.service_addr()));
  if (plan.hosts.empty() && !request.tpu().empty() && IsTpuName(request.tpu())) {
    plan.tpu = {request.tpu(), request.tpu_zone(), request.gcp_project()};
    return CheckTpuName(*plan.tpu);
  }
  if (plan.hosts.empty()) {
    TZ_ASSIGN_OR_RETURN(plan.hosts, ParseTpuAddresses(request.tpu()));
  }
  if (plan.hosts.empty() && !plan.workers.empty()) plan.hosts = {plan.workers.front()};
  if (!plan.hosts.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("there is nothing to capture from: give service_addr or tpu.");
}

// The profiler reads each key as one type, so a number must not be sent as text.
absl::StatusOr<CapturePlan::OptionValue> ParseOptionValue(absl::string_view text) {
  using Value = CapturePlan::OptionValue;
  if (text.size() >= 2 && text.front() == '"' && text.back() == '"') {
    return Value(std::string(text.substr(1, text.size() - 2)));
  }
  if (absl::EqualsIgnoreCase(text, "true")) return Value(true);
  if (absl::EqualsIgnoreCase(text, "false")) return Value(false);
  if (int64_t number = 0; absl::SimpleAtoi(text, &number)) return Value(number);
  const absl::string_view digits = absl::StripPrefix(text, "-");
  if (digits.empty() || !std::ranges::all_of(digits, absl::ascii_isdigit)) {
    return Value(std::string(text));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the option's value ", text, " does not fit in 64 bits."));
}

// Of two with one key, the later holds.
absl::Status ReadOptions(const api::CaptureRequest& request, CapturePlan& plan) {
  for (const absl::string_view option : request.option()) {
    const size_t mark = option.find('=');
    const std::string key(absl::StripAsciiWhitespace(option.substr(0, mark)));
    if (mark == absl::string_view::npos || key.empty() || !IsValidUtf8(option)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the option \"", ToValidUtf8(option), "\" is not KEY=VALUE."));
    }
    TZ_ASSIGN_OR_RETURN(plan.advanced_configuration[key],
                        ParseOptionValue(absl::StripAsciiWhitespace(option.substr(mark + 1))));
  }
  return absl::OkStatus();
}

absl::Status Check(const CapturePlan& plan) {
  const auto refuse = [](const auto&... words) {
    return absl::InvalidArgumentError(absl::StrCat(words...));
  };
  if (plan.duration.count() == 0) return refuse("duration_ms must be at least 1.");
  if (plan.timeout.count() == 0) return refuse("timeout_ms must be at least 1.");
  if (plan.attempts == 0) return refuse("num_tracing_attempts must be at least 1.");
  if (plan.keep > 0 && !plan.follow) return refuse("keep has a meaning only with follow.");
  if (std::max(plan.hosts.size(), plan.workers.size()) > kMaxHosts) {
    return refuse("one capture takes at most ", kMaxHosts, " hosts.");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CapturePlan> CapturePlan::From(const api::CaptureRequest& request) {
  CapturePlan plan = {
      .duration = Millis(request.has_duration_ms() ? request.duration_ms() : 1000),
      .delay = Millis(request.delay_ms()),
      .attempts = request.has_num_tracing_attempts() ? request.num_tracing_attempts() : 3,
      .include_dataset_ops = !request.has_include_dataset_ops() || request.include_dataset_ops(),
      .host_tracer_level = request.has_host_tracer_level() ? request.host_tracer_level() : 2,
      .device_tracer_level = request.has_device_tracer_level() ? request.device_tracer_level() : 1,
      .python_tracer_level = request.python_tracer_level(),
      .follow = request.follow(),
      .keep = request.keep(),
  };
  // A server takes longer to gather a longer recording.
  plan.timeout =
      request.has_timeout_ms()
          ? Millis(request.timeout_ms())
          : std::clamp<Millis>(plan.duration, std::chrono::minutes(1), std::chrono::minutes(10));
  if (request.has_wait_for_server()) {
    const Millis wait = std::chrono::seconds(request.wait_for_server());
    plan.wait_for_server = wait.count() == 0 ? kWithoutEnd : wait;
  }
  TZ_RETURN_IF_ERROR(ReadTargets(request, plan));
  TZ_RETURN_IF_ERROR(ReadOptions(request, plan));
  TZ_RETURN_IF_ERROR(Check(plan));
  return plan;
}

absl::Status CapturePlan::FindHosts(const std::stop_token& stop) {
  if (!hosts.empty()) return absl::OkStatus();
  TZ_ASSIGN_OR_RETURN(hosts, ResolveTpu(*tpu, stop));
  return Check(*this);
}

}  // namespace tracezoom
