#include "query/analysis/slice_merge.h"

#include <algorithm>
#include <tuple>

namespace tracezoom {
namespace {

// Shared among the rows. A cursor for each would keep a whole leaf, and a track may have a million.
constexpr size_t kBufferedSlices = 256 << 10;
constexpr size_t kMinBufferedPerRow = 8;

// The slices of one row that show in a window, fetched a few at a time.
class RowFeed {
 public:
  RowFeed(const TrackPart& part, uint32_t row) : part_(part), row_(row) {}

  bool empty() const { return next_ == buffer_.size(); }
  const Slice& front() const { return buffer_[next_]; }
  RunSlice located() const { return {part_.piece, {part_.stored, row_, front()}}; }
  void Pop() { ++next_; }

  // If it is still empty after this, the row has no more.
  absl::Status Refill(const Window& window, size_t count) {
    buffer_.clear();
    next_ = 0;
    Cursor<Slice> slices(part_.Row(row_));
    if (read_ == 0) {
      slices.Seek(window.start);
      read_ = slices.block_number() * kBlockEvents + slices.place();
    }
    while (buffer_.empty()) {
      slices.SeekBlock(read_ / kBlockEvents);
      if (slices.done() || read_ % kBlockEvents >= slices.block()->size()) break;
      const std::vector<Slice>& leaf = *slices.block();
      for (size_t i = read_ % kBlockEvents; i < leaf.size() && buffer_.size() < count; ++i) {
        if (leaf[i].start >= window.end) return absl::OkStatus();
        if (window.Shows(leaf[i].start, leaf[i].end())) buffer_.push_back(leaf[i]);
        ++read_;
      }
    }
    return slices.status();
  }

 private:
  TrackPart part_;
  uint32_t row_;
  uint64_t read_ = 0;  // The place in the row that follows the buffer.
  std::vector<Slice> buffer_;
  size_t next_ = 0;
};

}  // namespace

absl::Status VisitInTimeOrder(const std::vector<TrackPart>& parts, const Window& window,
                              const QueryContext& context,
                              absl::FunctionRef<absl::Status(const RunSlice&)> visit) {
  std::vector<RowFeed> feeds;
  for (const TrackPart& part : parts) {
    if (part.stored->start_ps() >= window.end || part.stored->end_ps() < window.start) continue;
    for (int row = 0; row < part.stored->row_sizes_size(); ++row) feeds.emplace_back(part, row);
  }
  const size_t per_row = std::max(kBufferedSlices / (feeds.size() + 1), kMinBufferedPerRow);
  const auto comes_later = [](const RowFeed* a, const RowFeed* b) {
    return std::tie(a->front().start, a->front().rank, a) >
           std::tie(b->front().start, b->front().rank, b);
  };
  std::vector<RowFeed*> heap;
  const auto enter = [&](RowFeed& feed) -> absl::Status {
    if (feed.empty()) {
      TZ_RETURN_IF_ERROR(context.CheckWanted());
      TZ_RETURN_IF_ERROR(feed.Refill(window, per_row));
      if (feed.empty()) return absl::OkStatus();
    }
    heap.push_back(&feed);
    std::ranges::push_heap(heap, comes_later);
    return absl::OkStatus();
  };

  for (RowFeed& feed : feeds) TZ_RETURN_IF_ERROR(enter(feed));
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, comes_later);
    RowFeed& feed = *heap.back();
    heap.pop_back();
    TZ_RETURN_IF_ERROR(visit(feed.located()));
    feed.Pop();
    TZ_RETURN_IF_ERROR(enter(feed));
  }
  return absl::OkStatus();
}

}  // namespace tracezoom
