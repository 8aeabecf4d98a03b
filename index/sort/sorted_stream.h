#ifndef TRACEZOOM_INDEX_SORT_SORTED_STREAM_H_
#define TRACEZOOM_INDEX_SORT_SORTED_STREAM_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "index/sort/spill_file.h"

namespace tracezoom {

// Records in order: first those in memory, then those in blocks of a SpillFile.
template <typename Record>
struct SortedRun {
  static constexpr size_t kBlockRecords = 512;

  std::vector<Record> records;
  uint64_t spill_offset = 0;
  uint64_t spilled_records = 0;
};

// Merges sorted runs, and frees each as it ends. Not thread-safe.
//
//   for (; !stream.done(); stream.Pop()) Use(stream.front());
//   TZ_RETURN_IF_ERROR(stream.status());
template <typename Record>
class SortedStream {
 public:
  using Run = SortedRun<Record>;

  SortedStream() = default;
  SortedStream(std::vector<Run> runs, std::shared_ptr<SpillFile> file)
      : runs_(std::move(runs)), file_(std::move(file)) {
    for (Run& run : runs_) {
      Cursor cursor{run.records.data(), run.records.data() + run.records.size(), &run};
      if (!run.records.empty() || Refill(cursor)) heap_.push_back(cursor);
    }
    for (size_t i = heap_.size() / 2; i-- > 0;) SiftDown(i);
  }

  bool done() const { return heap_.empty(); }
  // Valid until Pop().
  const Record& front() const { return *heap_.front().next; }
  void Pop() {
    Cursor& top = heap_.front();
    if (++top.next == top.end && !Refill(top)) {
      top = heap_.back();
      heap_.pop_back();
    }
    SiftDown(0);
  }
  // If this is not OK, records were missed.
  const absl::Status& status() const { return status_; }

 private:
  struct Cursor {
    const Record* next;
    const Record* end;
    Run* run;
  };

  bool Refill(Cursor& cursor) {
    Run& run = *cursor.run;
    if (run.spilled_records == 0 || !status_.ok()) {
      run.records = std::vector<Record>();
      return false;
    }
    run.records.resize(std::min<uint64_t>(run.spilled_records, Run::kBlockRecords));
    run.spilled_records -= run.records.size();
    status_ = file_->Read(run.spill_offset, run.records.data(), run.records.size());
    cursor.next = run.records.data();
    cursor.end = cursor.next + run.records.size();
    return status_.ok();
  }

  // Runs seldom interleave, so this mostly ends after its first step.
  void SiftDown(size_t place) {
    for (size_t child = 2 * place + 1; child < heap_.size(); child = 2 * place + 1) {
      if (child + 1 < heap_.size() && *heap_[child + 1].next < *heap_[child].next) ++child;
      if (!(*heap_[child].next < *heap_[place].next)) return;
      std::swap(heap_[place], heap_[child]);
      place = child;
    }
  }

  std::vector<Run> runs_;
  std::shared_ptr<SpillFile> file_;
  std::vector<Cursor> heap_;
  absl::Status status_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_SORT_SORTED_STREAM_H_
