// The viewport contract for one row, across a track's pieces. Times here are the host's.

#ifndef TRACEZOOM_QUERY_ENGINE_ROW_ITEMS_H_
#define TRACEZOOM_QUERY_ENGINE_ROW_ITEMS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "index/read/summaries.h"
#include "query/engine/scope.h"

namespace tracezoom {

// The level of the narrowest bucket that is at least the window's width over `resolution`.
// kUnmerged for resolution 0.
int LevelFor(const Window& window, uint64_t resolution);

// An item, and the piece that its label and ordinal belong to.
struct PieceItem : Item {
  const Piece* piece = nullptr;

  SliceId id() const { return piece->IdOf(ordinal); }
  void Absorb(const PieceItem& later) {
    if (later.longest_duration > longest_duration) piece = later.piece;
    Item::Absorb(later);
  }
};

// Each call gives what shows in `window` at `level`, valid until the next call. If that is more
// than `limit` items, it gives only some, but more than `limit`. Not thread-safe.
class RowItemReader {
 public:
  using Items = absl::StatusOr<const std::vector<PieceItem>*>;

  Items ReadRow(const Track& track, uint32_t row, const Window& window, int level, size_t limit);
  // The stretches in which any row of the track is busy.
  Items ReadOccupancy(const Track& track, const Window& window, int level, size_t limit);
  // The buckets that overlap the window.
  absl::StatusOr<std::vector<CounterItem>> ReadCounter(const Track& track, const Window& window,
                                                       int level, size_t limit);

 private:
  Items Read(const Track& track, std::initializer_list<uint32_t> rows, const Window& window,
             int level, size_t limit);

  std::vector<Item> of_part_;
  std::vector<PieceItem> items_;
};

// A counter's last sample at or before `time`.
absl::StatusOr<std::optional<Sample>> SampleInForce(const Track& track, Picos time);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ENGINE_ROW_ITEMS_H_
