// A script is one training step, simulated once. A trace plays a few scripts over and over.

#ifndef TRACEZOOM_BENCH_GENERATOR_SCRIPT_H_
#define TRACEZOOM_BENCH_GENERATOR_SCRIPT_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"

namespace tracezoom::generator {

// The part that a track plays. Each replica of the model has a track for kTrainer and those after.
enum Part : uint8_t {
  kMain,
  kLoader0,
  kLoader1,
  kLoader2,
  kQueue,
  kTrainer,
  kCompute,
  kCollective,
  kCopy,
  kMemory,
  kPartCount,
};

constexpr bool IsCounter(Part part) { return part == kQueue || part == kMemory; }
constexpr bool IsOnDevice(Part part) { return part >= kCompute; }

struct OpArg {
  std::string key;
  std::variant<int64_t, double, std::string> value;
  bool operator<(const OpArg& other) const {
    return std::tie(key, value) < std::tie(other.key, other.value);
  }
};

// What many slices share. No text in it needs escaping in JSON.
struct Op {
  std::string name;
  std::string category;
  std::vector<OpArg> args;
  bool operator<(const Op& other) const {
    return std::tie(name, category, args) < std::tie(other.name, other.category, other.args);
  }
};

// Numbers ops from 0.
class OpTable {
 public:
  // The root of a step. The step's number follows its name, and is its argument `step_num`.
  static constexpr uint32_t kStep = 0;

  OpTable() { Number({"ProfilerStep#", "user_annotation"}); }

  uint32_t Number(const Op& op) {
    const auto [entry, is_new] = numbers_.try_emplace(op, ops_.size());
    if (is_new) ops_.push_back(op);
    return entry->second;
  }
  const std::vector<Op>& ops() const { return ops_; }

 private:
  std::map<Op, uint32_t> numbers_;
  std::vector<Op> ops_;
};

// A slice, or a counter's sample.
struct Event {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  uint32_t op = 0;
  bool is_leaf = true;
  // If not 0, what a launch and the device's work for it share.
  uint64_t correlation = 0;
  double value = 0;  // Of a sample.
};

struct Script {
  // By start, parents first. None is empty.
  std::array<std::vector<Event>, kPartCount> parts;
  int64_t length_ns = 0;
  uint64_t launches = 0;  // Correlations count from 1 to this.
};

enum StepKind : uint8_t { kOrdinary, kStarvedOfInput, kCollectsGarbage, kCheckpoints, kStepKinds };

// One step of training a transformer.
Script WriteTrainingStep(StepKind kind, OpTable& ops);

// Well-mixed bits that depend on both numbers.
constexpr uint64_t Mix(uint64_t a, uint64_t b) {
  uint64_t bits = (a ^ (a >> 29)) * 0xbf58476d1ce4e5b9 + (b + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 32)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace tracezoom::generator

#endif  // TRACEZOOM_BENCH_GENERATOR_SCRIPT_H_
