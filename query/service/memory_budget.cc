#include "query/service/memory_budget.h"

#include <malloc.h>

#include <utility>

#include "absl/strings/str_cat.h"

namespace tracezoom {
namespace {

// A client that hangs up wakes nobody.
constexpr absl::Duration kAbandonmentPollPeriod = absl::Milliseconds(100);

}  // namespace

MemoryBudget::MemoryBudget(size_t bytes)
    : capacity_bytes_(bytes), lanes_{{{small_lane_bytes()}, {large_lane_bytes()}}} {}

void MemoryBudget::Lane::Grant() {
  for (; !queue.empty() && queue.front()->bytes <= free_bytes; queue.pop_front()) {
    free_bytes -= queue.front()->bytes;
    queue.front()->is_granted = true;
    queue.front()->granted.Signal();
  }
}

size_t MemoryBudget::used_bytes() const {
  const absl::MutexLock lock(&mutex_);
  return capacity_bytes_ - lanes_[0].free_bytes - lanes_[1].free_bytes;
}

size_t MemoryBudget::waiting_requests() const {
  const absl::MutexLock lock(&mutex_);
  return lanes_[0].queue.size() + lanes_[1].queue.size();
}

absl::Status MemoryBudget::Reservation::Resize(size_t bytes,
                                               const std::function<bool()>& is_abandoned) {
  if (bytes > budget_.large_lane_bytes()) {
    return absl::OutOfRangeError(absl::StrCat(
        "the answer needs ", (bytes >> 20) + 1, " MB, and one request may have ",
        budget_.large_lane_bytes() >> 20, " MB. Ask for less, or raise --query_memory_mb."));
  }
  const absl::MutexLock lock(&budget_.mutex_);
  Lane& lane = budget_.LaneFor(bytes);
  Lane& old_lane = budget_.LaneFor(bytes_);
  const bool shrinks = &lane == &old_lane && bytes <= bytes_;
  old_lane.free_bytes += std::exchange(bytes_, 0);
  Waiter waiter{bytes};
  const auto place = lane.queue.insert(shrinks ? lane.queue.begin() : lane.queue.end(), &waiter);
  old_lane.Grant();
  lane.Grant();
  while (!waiter.is_granted && !is_abandoned()) {
    waiter.granted.WaitWithTimeout(&budget_.mutex_, kAbandonmentPollPeriod);
  }
  if (!waiter.is_granted) {
    lane.queue.erase(place);
    lane.Grant();
    return absl::CancelledError("the query was abandoned");
  }
  bytes_ = bytes;
  return absl::OkStatus();
}

absl::Status MemoryBudget::Reservation::ResizeNow(size_t bytes) {
  absl::Status status = Resize(bytes, [] { return true; });
  if (!absl::IsCancelled(status)) return status;
  return absl::ResourceExhaustedError("other requests are using the server's memory. Try again.");
}

bool MemoryBudget::Reservation::TryGrow(size_t bytes) {
  const absl::MutexLock lock(&budget_.mutex_);
  Lane& lane = budget_.LaneFor(bytes_);
  if (bytes > lane.free_bytes || &lane != &budget_.LaneFor(bytes_ + bytes)) return false;
  lane.free_bytes -= bytes;
  bytes_ += bytes;
  return true;
}

void MemoryBudget::Reservation::Release() {
  if (bytes_ == 0) return;
  // The C library keeps what a thread has freed in that thread's arena, where the next request
  // cannot use it. 32 large answers in turn would leave 3 GB there.
  if (budget_.IsLarge(bytes_)) malloc_trim(0);
  const absl::MutexLock lock(&budget_.mutex_);
  Lane& lane = budget_.LaneFor(bytes_);
  lane.free_bytes += std::exchange(bytes_, 0);
  lane.Grant();
}

}  // namespace tracezoom
