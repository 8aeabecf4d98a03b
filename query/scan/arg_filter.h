// Tests of a slice's arguments.

#ifndef TRACEZOOM_QUERY_SCAN_ARG_FILTER_H_
#define TRACEZOOM_QUERY_SCAN_ARG_FILTER_H_

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "index/read/arg_reader.h"

namespace tracezoom {

// Holds any double and any 64-bit integer exactly, on x86-64 and on Arm.
using ArgNumber = long double;  // NOLINT(google-runtime-float)
static_assert(std::numeric_limits<ArgNumber>::digits >= 64);

// The value if it is a number, or a string that spells one: some formats have only strings.
std::optional<ArgNumber> NumberOf(const Arg::Value& value);

// One of a filter's `args`: KEY, KEY=VALUE, KEY!=VALUE, or a comparison such as KEY>=NUMBER.
struct ArgTest {
  enum class Relation { kEqual, kUnequal, kLess, kAtMost, kGreater, kAtLeast };

  std::string key;
  std::optional<std::string> text;  // As ArgText() gives it. None for any value.
  Relation relation = Relation::kEqual;
  std::optional<ArgNumber> bound;  // The text, if it is a number.

  // A "<" or ">" that no digit follows is part of the key, as in vector<int>.
  static ArgTest Parse(absl::string_view test);
  // InvalidArgument for a comparison with something that only begins like a number.
  absl::Status Check() const;
  // `value` is null if the slice lacks the argument, and then no test admits it.
  bool Admits(const Arg::Value* value) const;
};

// Applies tests to the slices of one index. Not thread-safe.
class ArgTester {
 public:
  // Both must outlive it.
  ArgTester(const Index& index, const std::vector<ArgTest>& tests) : tests_(tests) {
    for (const ArgTest& test : tests) readers_.emplace_back(index, test.key);
  }

  absl::StatusOr<bool> Admits(const Slice& slice) {
    for (size_t i = 0; i < readers_.size(); ++i) {
      TZ_ASSIGN_OR_RETURN(const ArgColumnReader::Found found, readers_[i].Read(slice));
      if (!tests_[i].Admits(found.value)) return false;
    }
    return true;
  }

 private:
  const std::vector<ArgTest>& tests_;
  std::vector<ArgColumnReader> readers_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_SCAN_ARG_FILTER_H_
