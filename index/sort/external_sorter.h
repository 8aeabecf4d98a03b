#ifndef TRACEZOOM_INDEX_SORT_EXTERNAL_SORTER_H_
#define TRACEZOOM_INDEX_SORT_EXTERNAL_SORTER_H_

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "index/sort/sorted_stream.h"

namespace tracezoom {

// Sorts any number of records by their operator< within a memory budget. It never sorts more than
// a few thousand at once: those fit the cache, and merging such runs costs next to nothing when the
// input is mostly in order, as traces are. Equal records come out in no set order.
template <typename Record>
class ExternalSorter {
  static_assert(std::is_trivially_copyable_v<Record> && sizeof(Record) % sizeof(uint64_t) == 0);

 public:
  ExternalSorter(size_t memory_bytes, std::string scratch_folder)
      : capacity_(std::max<size_t>(memory_bytes / sizeof(Record), 8)),
        folder_(std::move(scratch_folder)),
        file_(NewFile()) {}

  // Thread-safe.
  absl::Status AddAll(std::vector<Record> records) {
    if (records.empty()) return absl::OkStatus();
    if (!std::is_sorted(records.begin(), records.end())) std::sort(records.begin(), records.end());
    std::unique_lock lock(mutex_);
    size_ += records.size();
    held_ += records.capacity() + kRunOverheadRecords;
    memory_runs_.push_back({std::move(records)});
    // Half the budget fills while the other half is written out.
    if (held_ <= capacity_ / 2) return absl::OkStatus();
    const std::lock_guard spill_lock(spill_mutex_);
    std::vector<Run> full = std::exchange(memory_runs_, {});
    held_ = 0;
    lock.unlock();
    return Spill(Stream(std::move(full), nullptr));
  }

  // One thread at a time.
  absl::Status Add(const Record& record) {
    const size_t run_records = std::min<size_t>(4096, capacity_ / 8);
    if (pending_.empty()) pending_.reserve(run_records);
    pending_.push_back(record);
    return pending_.size() < run_records ? absl::OkStatus() : AddAll(std::exchange(pending_, {}));
  }

  uint64_t size() const { return size_ + pending_.size(); }

  // Hands over the records, and with them the budget. The sorter is then empty.
  absl::StatusOr<SortedStream<Record>> Finish() {
    TZ_RETURN_IF_ERROR(AddAll(std::exchange(pending_, {})));
    size_ = held_ = 0;
    Stream in_memory(std::exchange(memory_runs_, {}), nullptr);
    if (spilled_runs_.empty()) return in_memory;
    TZ_RETURN_IF_ERROR(Spill(std::move(in_memory)));

    const size_t fan_in = std::max<size_t>(4, capacity_ / Run::kBlockRecords);
    while (true) {
      std::vector<Run> runs = std::exchange(spilled_runs_, {});
      std::shared_ptr<SpillFile> file = std::exchange(file_, NewFile());
      if (runs.size() <= fan_in) return Stream(std::move(runs), std::move(file));
      for (size_t i = 0; i < runs.size(); i += fan_in) {
        const auto end = runs.begin() + std::min(i + fan_in, runs.size());
        TZ_RETURN_IF_ERROR(Spill(Stream({runs.begin() + i, end}, file)));
      }
    }
  }

 private:
  using Run = SortedRun<Record>;
  using Stream = SortedStream<Record>;
  static constexpr size_t kRunOverheadRecords = 128 / sizeof(Record);

  std::shared_ptr<SpillFile> NewFile() const {
    return std::make_shared<SpillFile>(folder_, sizeof(Record));
  }

  absl::Status Spill(Stream stream) {
    Run run{.spill_offset = file_->size()};
    std::vector<Record> block;
    while (!stream.done()) {
      for (block.clear(); !stream.done() && block.size() < Run::kBlockRecords; stream.Pop()) {
        block.push_back(stream.front());
      }
      TZ_RETURN_IF_ERROR(file_->Append(block.data(), block.size()));
      run.spilled_records += block.size();
    }
    spilled_runs_.push_back(std::move(run));
    return stream.status();
  }

  const size_t capacity_;  // In records, as `held_` is.
  const std::string folder_;
  std::vector<Record> pending_;

  std::mutex mutex_;
  std::vector<Run> memory_runs_;
  size_t held_ = 0;
  uint64_t size_ = 0;

  std::mutex spill_mutex_;
  std::shared_ptr<SpillFile> file_;
  std::vector<Run> spilled_runs_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_SORT_EXTERNAL_SORTER_H_
