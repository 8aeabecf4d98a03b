#ifndef TRACEZOOM_COMPAT_INDEX_WRITE_ROW_WRITER_H_
#define TRACEZOOM_COMPAT_INDEX_WRITE_ROW_WRITER_H_

#include <functional>
#include <utility>
#include <vector>

#include "index/base/work_queue.h"
#include "index/write/leaf_cutter.h"

namespace tracezoom {

// A LeafCutter for one thread, which takes an event at a time. The queue is not used.
template <typename Event>
class RowWriter {
 public:
  // Sees each leaf, with its number in the row, before it is written.
  using LeafObserver = std::function<absl::Status(uint64_t, const std::vector<Event>&)>;

  RowWriter(TrackNumber track, uint32_t row, BlockWriter& blocks, WorkQueue&,
            LeafObserver observer = nullptr)
      : cutter_(track, row, blocks, kMaxLevel), observer_(std::move(observer)) {}

  absl::Status Add(const Event& event) { return Write(cutter_.Add({event}, false)); }

  // Gives the number of events.
  absl::StatusOr<uint64_t> Finish() {
    TZ_RETURN_IF_ERROR(Write(cutter_.Add({}, true)));
    return cutter_.size();
  }

 private:
  absl::Status Write(ReadyLeaves<Event> leaves) {
    return std::move(leaves).Write([&](uint64_t number, const std::vector<Event>& leaf, bool) {
      return observer_ ? observer_(number, leaf) : absl::OkStatus();
    });
  }

  LeafCutter<Event> cutter_;
  const LeafObserver observer_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_COMPAT_INDEX_WRITE_ROW_WRITER_H_
