#include "index/base/work_queue.h"

#include "index/base/cpu_section.h"
#include "index/base/thread.h"

namespace tracezoom {
namespace {

// Waking a thread costs as much as a task may, so it is woken for several.
constexpr size_t kTasksPerWake = 8;
constexpr size_t kQueuedPerHelper = 4 * kTasksPerWake;

}  // namespace

WorkQueue::WorkQueue(int threads) : helpers_(StartThreadsUpTo(threads - 1, [this] { Serve(); })) {}

absl::Status WorkQueue::Add(Task task) {
  std::unique_lock lock(mutex_);
  if (tasks_.size() < kQueuedPerHelper * helpers_.size()) {
    tasks_.push_back(std::move(task));
    if (tasks_.size() >= kTasksPerWake) changed_.notify_one();
    return status_;
  }
  lock.unlock();
  const absl::Status status = task();
  lock.lock();
  status_.Update(status);
  return status_;
}

absl::Status WorkQueue::Start(Task task) {
  if (helpers_.empty()) return Add(std::move(task));
  const std::lock_guard lock(mutex_);
  tasks_.push_front(std::move(task));
  changed_.notify_one();
  return status_;
}

absl::Status WorkQueue::Finish() {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
    changed_.notify_all();
  }
  Serve();
  helpers_.clear();
  return status_;
}

void WorkQueue::Serve() {
  const CpuSection section(CpuSection::kParallel);
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return finishing_ || !tasks_.empty(); });
    if (tasks_.empty()) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    const absl::Status status = task();
    lock.lock();
    status_.Update(status);
  }
}

}  // namespace tracezoom
