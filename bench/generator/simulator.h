#ifndef TRACEZOOM_BENCH_GENERATOR_SIMULATOR_H_
#define TRACEZOOM_BENCH_GENERATOR_SIMULATOR_H_

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "bench/generator/script.h"

namespace tracezoom::generator {

// Writes a script by acting it out. Each part has a clock of its own.
class Simulator {
 public:
  explicit Simulator(OpTable& ops) : ops_(ops) {}

  // Chooses the thread that Call(), Work() and Launch() happen on.
  void SwitchTo(Part thread) { thread_ = thread; }
  int64_t now(Part part) const { return now_ns_[part]; }
  void WaitUntil(Part part, int64_t time_ns) { now_ns_[part] = std::max(now_ns_[part], time_ns); }

  // A slice around what `body` does.
  void Call(const Op& op, const std::function<void()>& body) {
    std::vector<Event>& events = script_.parts[thread_];
    const size_t index = events.size();
    events.push_back({.start_ns = now(thread_), .op = ops_.Number(op)});
    Spend(2.5);
    body();
    Spend(1.5);
    events[index].end_ns = now(thread_);
    events[index].is_leaf = index + 1 == events.size();
    Spend(0.8);
  }
  void Work(const Op& op, double micros) {
    Call(op, [&] { Spend(micros); });
  }
  // A slice that lasts until `time_ns`, if that is still to come.
  void Block(const Op& op, int64_t time_ns) {
    Call(op, [&] { WaitUntil(thread_, time_ns); });
  }
  void Instant(const Op& op) {
    Spend(0.4);
    script_.parts[thread_].push_back({now(thread_), now(thread_), ops_.Number(op)});
    Spend(0.4);
  }

  // A call to the runtime, and the work that it queues on `stream`.
  void Launch(const std::string& call, Part stream, const Op& work, double micros) {
    Work({call, "cuda_runtime"}, 5);
    script_.parts[thread_].back().correlation = ++script_.launches;
    const int64_t start_ns = std::max(now(stream) + 1200, now(thread_) + 4000);
    now_ns_[stream] = start_ns + static_cast<int64_t>(micros * 1000);
    script_.parts[stream].push_back(
        {start_ns, now(stream), ops_.Number(work), true, script_.launches});
  }

  void Sample(Part counter, int64_t time_ns, double value) {
    WaitUntil(counter, std::max(time_ns, now(counter) + 1000));
    script_.parts[counter].push_back({.start_ns = now(counter), .value = value});
  }

  Script Finish() {
    script_.length_ns = *std::ranges::max_element(now_ns_) + 150'000;
    return std::move(script_);
  }

 private:
  // No two calls take quite the same time.
  void Spend(double micros) {
    const auto thousandths = static_cast<double>(700 + Mix(thread_, ++draws_) % 600);
    now_ns_[thread_] += static_cast<int64_t>(micros * thousandths);
  }

  OpTable& ops_;
  Script script_;
  std::array<int64_t, kPartCount> now_ns_{};
  Part thread_ = kMain;
  uint64_t draws_ = 0;
};

}  // namespace tracezoom::generator

#endif  // TRACEZOOM_BENCH_GENERATOR_SIMULATOR_H_
