// How a query reserves memory for an answer whose size it learns only by making it.

#ifndef TRACEZOOM_QUERY_ENGINE_ALLOWANCE_H_
#define TRACEZOOM_QUERY_ENGINE_ALLOWANCE_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <type_traits>

#include "absl/synchronization/mutex.h"
#include "query/engine/query_context.h"

namespace tracezoom {

// An ordinary query reserves no more than this, so that it never waits behind large ones.
inline constexpr size_t kSmallQueryBytes = 16'000'000;

// Counts the bytes of an answer against those that were reserved, and reserves more while that
// needs no waiting. Thread-safe.
class Allowance {
 public:
  Allowance(const QueryContext& context, size_t reserved_bytes)
      : context_(context), reserved_bytes_(reserved_bytes) {}

  // Counts `bytes`, and says whether they may be held. After one refusal it refuses all.
  bool Take(size_t bytes) {
    needed_bytes_ += bytes;
    return !is_exceeded_ && (needed_bytes_ <= reserved_bytes_ || Grow());
  }
  // Asks for another try, with at least `bytes` more than were counted.
  void Renew(size_t bytes) {
    needed_bytes_ += bytes;
    is_exceeded_ = true;
  }

  bool is_exceeded() const { return is_exceeded_; }
  size_t needed_bytes() const { return needed_bytes_; }

 private:
  static constexpr size_t kLeastGrowthBytes = 1'000'000;

  bool Grow() {
    const absl::MutexLock lock(&mutex_);
    if (const size_t needed = needed_bytes_; !is_exceeded_ && needed > reserved_bytes_) {
      const size_t more = std::max(needed - reserved_bytes_, kLeastGrowthBytes);
      if (context_.reserve_more(more)) {
        reserved_bytes_ += more;
      } else {
        is_exceeded_ = true;
      }
    }
    return !is_exceeded_;
  }

  const QueryContext& context_;
  absl::Mutex mutex_;  // Lets one thread at a time reserve.
  std::atomic<size_t> reserved_bytes_;
  std::atomic<size_t> needed_bytes_ = 0;
  std::atomic<bool> is_exceeded_ = false;
};

// Reserves `guess_bytes` and calls `build(Allowance&)`, which gives a StatusOr. Once its allowance
// is exceeded, `build` must hold nothing more, and go on only to count. Its result is then dropped,
// and it is called again with what it counted reserved.
template <typename Build>
auto BuildWithinAllowance(const QueryContext& context, size_t guess_bytes, const Build& build)
    -> std::invoke_result_t<Build, Allowance&> {
  for (size_t bytes = guess_bytes;;) {
    TZ_RETURN_IF_ERROR(context.reserve(bytes));
    Allowance allowance(context, bytes);
    auto answer = build(allowance);
    if (!answer.ok() || !allowance.is_exceeded()) return answer;
    bytes = allowance.needed_bytes();
  }
}

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ENGINE_ALLOWANCE_H_
