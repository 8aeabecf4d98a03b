// How queries share memory. Whatever holds memory has a Reservation, and a request's reservations
// add up in its MemoryAccount, so one query can call another. No query predicts its needs.
//
// Nobody waits while holding memory, so there is no deadlock. What can spill is refused, and
// spills. A request that is refused what cannot spill gives up all that it has, waits for twice
// that, and starts again: see Service::Answer().

#ifndef TRACEZOOM_QUERY_BASE_MEMORY_BUDGET_H_
#define TRACEZOOM_QUERY_BASE_MEMORY_BUDGET_H_

#include <array>
#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "absl/synchronization/mutex.h"
#include "index/base/status.h"

namespace tracezoom {

inline constexpr char kMemoryIsInUse[] = "other requests are using the server's memory. Try again.";

// The memory that all of a server's requests share. Small requests have a quarter of it, and a
// queue of their own, so that they never wait behind large ones. Each queue is served in order.
// Thread-safe.
class MemoryBudget {
 public:
  static constexpr size_t kMinBytes = size_t{16} << 20;
  static constexpr size_t kDefaultBytes = size_t{256} << 20;

  explicit MemoryBudget(size_t bytes = kDefaultBytes);

  size_t capacity_bytes() const { return capacity_bytes_; }
  // The most that one request may have.
  size_t request_limit_bytes() const { return capacity_bytes_ - capacity_bytes_ / 4; }
  size_t used_bytes() const;
  size_t waiting_requests() const;

 private:
  friend class MemoryAccount;

  struct Waiter {
    int64_t bytes;
    bool is_granted = false;
    absl::CondVar granted;
  };
  struct Lane {
    // Grants the waiters at the front their bytes, while there are enough. If each had to wake
    // before the next could, a queue that once formed would be served one at a time for ever.
    void Grant();

    int64_t free_bytes;  // Below 0 while it is overdrawn.
    std::list<Waiter*> queue;
  };

  Lane& LaneFor(size_t bytes) { return lanes_[bytes > capacity_bytes_ / 16 ? 1 : 0]; }

  const size_t capacity_bytes_;
  mutable absl::Mutex mutex_;  // Guards the lanes.
  std::array<Lane, 2> lanes_;
};

// The sum of one request's reservations, and its share of the budget. Thread-safe.
class MemoryAccount {
 public:
  // One with no budget, which refuses only what can spill.
  explicit MemoryAccount(size_t spill_bytes = size_t{128} << 20) : spill_bytes_(spill_bytes) {}
  // Its first reservation waits in the queue for a share of `first_bytes`, or until the request is
  // abandoned. Until then it has nothing, so it may wait for other things, such as a master.
  // By default it spills at a quarter of the budget, so that a few can run side by side.
  MemoryAccount(MemoryBudget& budget, size_t first_bytes, std::function<bool()> is_abandoned,
                std::optional<size_t> spill_bytes = std::nullopt);
  MemoryAccount(const MemoryAccount&) = delete;
  ~MemoryAccount();

  // What can spill does so once the request holds about this much.
  size_t spill_bytes() const { return spill_bytes_; }
  // The most that it has held at once.
  size_t peak_bytes() const;
  // What it would have held, had other requests not had the memory. 0 unless that has happened.
  size_t missed_bytes() const;

  // Says that the answer has begun to go out, so that the request cannot start again. It gives
  // back what is not held, and from now on overdraws the budget rather than refuse for others'
  // sake.
  void BeginSending();

 private:
  friend class Reservation;

  // Gives false if the request is abandoned meanwhile.
  bool AwaitShare(size_t bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Whether its share is now at least `bytes`.
  bool Cover(size_t bytes, bool may_overdraw) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void ShrinkShare(size_t bytes) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t spill_bytes_;
  MemoryBudget* const budget_ = nullptr;
  const size_t first_bytes_ = 0;
  const std::function<bool()> is_abandoned_;

  mutable absl::Mutex mutex_;  // Before the budget's.
  MemoryBudget::Lane* lane_ ABSL_GUARDED_BY(mutex_) = nullptr;
  size_t share_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t held_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t peak_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t missed_bytes_ ABSL_GUARDED_BY(mutex_) = 0;
  bool is_sending_ ABSL_GUARDED_BY(mutex_) = false;
};

// The memory of one holder, such as a sorter, a cursor or an answer, until it is destroyed. Any
// thread may grow it.
class Reservation {
 public:
  Reservation() = default;
  explicit Reservation(std::shared_ptr<MemoryAccount> account) : account_(std::move(account)) {}
  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept;
  ~Reservation() { Release(); }

  // For what cannot spill. kOutOfRange if no request may have so much. kResourceExhausted if others
  // have the memory now: the query must then end with that status, and is started again.
  // kCancelled if the request was abandoned while it waited for its first share.
  absl::Status Grow(size_t bytes);
  // For what can spill, or do with less. A holder gets at most half of what the others have left
  // of the account's spill_bytes(), so that those who come after it find room too.
  bool TryGrow(size_t bytes);
  // Gives how many threads may work, from 1 to `wanted`, if each holds `bytes`.
  int GrowForThreads(size_t wanted, size_t bytes);
  void Release();

 private:
  std::shared_ptr<MemoryAccount> account_;
  size_t bytes_ = 0;  // Guarded by the account's mutex.
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_BASE_MEMORY_BUDGET_H_
