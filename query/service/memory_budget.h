#ifndef TRACEZOOM_QUERY_SERVICE_MEMORY_BUDGET_H_
#define TRACEZOOM_QUERY_SERVICE_MEMORY_BUDGET_H_

#include <array>
#include <cstddef>
#include <functional>
#include <list>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "index/base/status.h"

namespace tracezoom {

// The memory that all of a server's requests share. Small reservations have a quarter of it, and a
// queue of their own, so that they never wait behind large ones. Each queue is served in order.
// Nobody holds bytes while waiting for more, so there is no deadlock. Thread-safe.
class MemoryBudget {
 public:
  // What one request holds, until it is destroyed. Not thread-safe.
  class Reservation {
   public:
    explicit Reservation(MemoryBudget& budget) : budget_(budget) {}
    Reservation(const Reservation&) = delete;
    ~Reservation() { Release(); }

    // Gives back what it has, and waits its turn for `bytes`; but keeps its place if it shrinks.
    // kOutOfRange if no request may have so much, and kCancelled once it is abandoned.
    absl::Status Resize(size_t bytes, const std::function<bool()>& is_abandoned);

    // For memory that cannot be given back meanwhile. Where Resize() would wait, it fails with
    // kResourceExhausted, and the reservation is then empty.
    absl::Status ResizeNow(size_t bytes);

    // Adds `bytes` if its own lane has them free, even while others wait, since it is the sooner
    // done. Otherwise it keeps what it has.
    bool TryGrow(size_t bytes);

   private:
    void Release();

    MemoryBudget& budget_;
    size_t bytes_ = 0;
  };

  static constexpr size_t kMinBytes = size_t{16} << 20;
  static constexpr size_t kDefaultBytes = size_t{256} << 20;

  explicit MemoryBudget(size_t bytes = kDefaultBytes);

  size_t capacity_bytes() const { return capacity_bytes_; }
  size_t used_bytes() const;
  size_t waiting_requests() const;

 private:
  struct Waiter {
    size_t bytes;
    bool is_granted = false;
    absl::CondVar granted;
  };
  struct Lane {
    // Grants the waiters at the front their bytes, while there are enough. If each had to wake
    // before the next could, a queue that once formed would be served one at a time for ever.
    void Grant();

    size_t free_bytes;
    std::list<Waiter*> queue;
  };

  size_t small_lane_bytes() const { return capacity_bytes_ / 4; }
  size_t large_lane_bytes() const { return capacity_bytes_ - small_lane_bytes(); }
  bool IsLarge(size_t bytes) const { return bytes > small_lane_bytes() / 4; }
  Lane& LaneFor(size_t bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return lanes_[IsLarge(bytes) ? 1 : 0];
  }

  const size_t capacity_bytes_;
  mutable absl::Mutex mutex_;
  std::array<Lane, 2> lanes_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_SERVICE_MEMORY_BUDGET_H_
