#include "query/base/memory_budget.h"

#include <malloc.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "index/base/check.h"

namespace tracezoom {
namespace {

// A client that hangs up wakes nobody.
constexpr absl::Duration kAbandonmentPollPeriod = absl::Milliseconds(100);
// A share grows by at least this much, so that the budget's lock is seldom taken.
constexpr size_t kShareStepBytes = size_t{1} << 20;

}  // namespace

MemoryBudget::MemoryBudget(size_t bytes)
    : capacity_bytes_(bytes),
      lanes_{{{static_cast<int64_t>(bytes - request_limit_bytes())},
              {static_cast<int64_t>(request_limit_bytes())}}} {}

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

MemoryAccount::MemoryAccount(MemoryBudget& budget, size_t first_bytes,
                             std::function<bool()> is_abandoned, std::optional<size_t> spill_bytes)
    : spill_bytes_(spill_bytes.value_or(budget.capacity_bytes() / 4)),
      budget_(&budget),
      first_bytes_(first_bytes),
      is_abandoned_(std::move(is_abandoned)) {
  TZ_DCHECK(first_bytes <= budget.request_limit_bytes());
}

bool MemoryAccount::AwaitShare(size_t bytes) {
  MemoryBudget::Lane& lane = budget_->LaneFor(bytes);
  const absl::MutexLock lock(&budget_->mutex_);
  MemoryBudget::Waiter waiter{static_cast<int64_t>(bytes)};
  const auto place = lane.queue.insert(lane.queue.end(), &waiter);
  lane.Grant();
  while (!waiter.is_granted && !is_abandoned_()) {
    waiter.granted.WaitWithTimeout(&budget_->mutex_, kAbandonmentPollPeriod);
  }
  if (!waiter.is_granted) {
    lane.queue.erase(place);
    lane.Grant();
    return false;
  }
  lane_ = &lane;
  share_bytes_ = bytes;
  return true;
}

MemoryAccount::~MemoryAccount() {
  const absl::MutexLock lock(&mutex_);
  // The C library keeps what a thread has freed in that thread's arena, where the next request
  // cannot use it. 32 large answers in turn would leave 3 GB there.
  if (lane_ != nullptr && lane_ != &budget_->LaneFor(0)) malloc_trim(0);
  ShrinkShare(0);
}

size_t MemoryAccount::peak_bytes() const {
  const absl::MutexLock lock(&mutex_);
  return peak_bytes_;
}

size_t MemoryAccount::missed_bytes() const {
  const absl::MutexLock lock(&mutex_);
  return missed_bytes_;
}

void MemoryAccount::BeginSending() {
  const absl::MutexLock lock(&mutex_);
  is_sending_ = true;
  ShrinkShare(held_bytes_ + kShareStepBytes);
}

void MemoryAccount::ShrinkShare(size_t bytes) {
  if (bytes >= share_bytes_) return;
  const absl::MutexLock lock(&budget_->mutex_);
  lane_->free_bytes += static_cast<int64_t>(std::exchange(share_bytes_, bytes) - bytes);
  lane_->Grant();
}

bool MemoryAccount::Cover(size_t bytes, bool may_overdraw) {
  if (budget_ != nullptr) {
    if (bytes > budget_->request_limit_bytes()) return false;
    if (lane_ == nullptr && !AwaitShare(std::max(bytes, first_bytes_))) return false;
  }
  if (budget_ != nullptr && bytes > share_bytes_) {
    const size_t share =
        std::clamp(share_bytes_ + kShareStepBytes, bytes, budget_->request_limit_bytes());
    const absl::MutexLock lock(&budget_->mutex_);
    MemoryBudget::Lane& lane = *std::max(lane_, &budget_->LaneFor(share));  // It never moves back.
    // Within its lane it may pass those who wait, since it is the sooner done.
    const bool moves = &lane != lane_;
    const auto more = static_cast<int64_t>(moves ? share : share - share_bytes_);
    if (!may_overdraw && (more > lane.free_bytes || (moves && !lane.queue.empty()))) return false;
    lane.free_bytes -= more;
    if (moves) lane_->free_bytes += static_cast<int64_t>(share_bytes_);
    std::exchange(lane_, &lane)->Grant();
    share_bytes_ = share;
  }
  held_bytes_ = bytes;
  peak_bytes_ = std::max(peak_bytes_, bytes);
  return true;
}

Reservation& Reservation::operator=(Reservation&& other) noexcept {
  Release();
  account_ = std::move(other.account_);
  bytes_ = std::exchange(other.bytes_, 0);
  return *this;
}

absl::Status Reservation::Grow(size_t bytes) {
  MemoryAccount& account = *account_;
  const absl::MutexLock lock(&account.mutex_);
  const size_t total = account.held_bytes_ + bytes;
  if (account.Cover(total, account.is_sending_)) {
    bytes_ += bytes;
    return absl::OkStatus();
  }
  if (const size_t limit = account.budget_->request_limit_bytes(); total > limit) {
    return absl::OutOfRangeError(
        absl::StrCat("the answer needs more than the ", limit >> 20,
                     " MB that one request may have. Ask for less, or raise --query_memory_mb."));
  }
  if (account.lane_ == nullptr) return absl::CancelledError("the query was abandoned");
  account.missed_bytes_ = std::max(account.missed_bytes_, total);
  return absl::ResourceExhaustedError(kMemoryIsInUse);
}

bool Reservation::TryGrow(size_t bytes) {
  MemoryAccount& account = *account_;
  const absl::MutexLock lock(&account.mutex_);
  const size_t total = account.held_bytes_ + bytes;
  if (total + bytes_ + bytes > account.spill_bytes_ || !account.Cover(total, false)) return false;
  bytes_ += bytes;
  return true;
}

int Reservation::GrowForThreads(size_t wanted, size_t bytes) {
  size_t threads = 0;
  while (threads < wanted && TryGrow(bytes)) ++threads;
  return static_cast<int>(std::max<size_t>(threads, 1));
}

void Reservation::Release() {
  if (!account_) return;
  const absl::MutexLock lock(&account_->mutex_);
  account_->held_bytes_ -= std::exchange(bytes_, 0);
}

}  // namespace tracezoom
