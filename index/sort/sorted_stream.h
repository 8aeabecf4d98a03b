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
  std::shared_ptr<SpillFile> file;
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
  // `file` is that of the runs that name none.
  explicit SortedStream(std::vector<Run> runs, const std::shared_ptr<SpillFile>& file = nullptr)
      : runs_(std::move(runs)) {
    for (Run& run : runs_) {
      if (!run.file) run.file = file;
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
    ++top.next;
    Settle(top);
  }

  // Moves the records below `bound` to a stream of their own, which another thread may read. They
  // are not merged here, and only the blocks that `bound` cuts through are read.
  SortedStream TakeBefore(const Record& bound) {
    std::vector<Run> taken;
    while (!done() && front() < bound) {
      Cursor& top = heap_.front();
      const Record* const cut = std::lower_bound(top.next, top.end, bound);
      Run& run = taken.emplace_back();
      if (cut == top.end && top.next == top.run->records.data()) {
        run.records.swap(top.run->records);
      } else {
        run.records.assign(top.next, cut);
      }
      if (cut == top.end) MoveBlocksBefore(bound, *top.run, run);
      top.next = cut;
      Settle(top);
    }
    SortedStream stream(std::move(taken));
    stream.status_ = status_;
    return stream;
  }

  // How many records are left. It looks at every run.
  uint64_t CountRecords() const {
    uint64_t count = 0;
    for (const Cursor& at : heap_) count += at.end - at.next + at.run->spilled_records;
    return count;
  }
  // If this is not OK, records were missed.
  const absl::Status& status() const { return status_; }

 private:
  struct Cursor {
    const Record* next;
    const Record* end;
    Run* run;
  };

  // Restores the heap after its top has moved on.
  void Settle(Cursor& top) {
    if (top.next == top.end && !Refill(top)) {
      top = heap_.back();
      heap_.pop_back();
    }
    SiftDown(0);
  }

  void MoveBlocksBefore(const Record& bound, Run& from, Run& to) {
    to.file = from.file;
    to.spill_offset = from.spill_offset;
    for (uint64_t next = from.spill_offset; from.spilled_records > 0; from.spill_offset = next) {
      Record last = bound;
      status_.Update(from.file->ReadLast(next, &last));
      if (!(last < bound)) return;
      const uint64_t count = std::min<uint64_t>(from.spilled_records, Run::kBlockRecords);
      from.spilled_records -= count;
      to.spilled_records += count;
    }
  }

  [[gnu::noinline]] bool Refill(Cursor& cursor) {
    Run& run = *cursor.run;
    if (run.spilled_records == 0 || !status_.ok()) {
      run.records = std::vector<Record>();
      return false;
    }
    run.records.resize(std::min<uint64_t>(run.spilled_records, Run::kBlockRecords));
    run.spilled_records -= run.records.size();
    status_ = run.file->Read(run.spill_offset, run.records.data(), run.records.size());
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
  std::vector<Cursor> heap_;
  absl::Status status_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_SORT_SORTED_STREAM_H_
