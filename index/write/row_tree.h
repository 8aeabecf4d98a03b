#ifndef TRACEZOOM_INDEX_WRITE_ROW_TREE_H_
#define TRACEZOOM_INDEX_WRITE_ROW_TREE_H_

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "index/write/block_writer.h"

namespace tracezoom {

// Writes the leaves of one row of slices or samples, and the tiles above them. Thread-safe: leaves
// may come in any order, and whoever brings a tile's last child writes the tile.
//
// Each tile holds the items of its children at the lowest level at which they fit one block. A
// viewport at a lower level reads the children instead, and then returns more than a block of
// items for the kFanOut blocks that it reads, however bursty the row is.
template <typename Event>
class RowTree {
 public:
  // The blocks that a viewport at `overview_level` would read go to the overview.
  RowTree(TrackNumber track, uint32_t row, BlockWriter& blocks, int overview_level)
      : track_(track), row_(row), blocks_(blocks), overview_level_(overview_level) {}

  // Every leaf but the last holds kBlockEvents, and none is empty.
  absl::Status AddLeaf(uint64_t number, const std::vector<Event>& leaf, bool is_last);

  TrackNumber track() const { return track_; }
  uint32_t row() const { return row_; }

 private:
  using Summary = SummaryOf<Event>;

  struct Position {
    int height;
    uint64_t place;
    bool is_last;  // At its height.
  };
  struct Items {
    std::vector<Summary> items;
    int level = 0;
  };
  // A tile that lacks some of its children.
  struct OpenTile {
    Items merged;  // Of the first `merged_children`.
    uint64_t merged_children = 0;
    std::array<std::optional<Items>, kFanOut> early;  // Children that came before their turn.
    std::optional<uint64_t> children_if_last;
    // The children, compressed. The tile's level will tell where they belong.
    std::vector<std::pair<BlockWriter::Entry, std::string>> blocks;
  };
  struct SharedTile {
    absl::Mutex mutex;
    OpenTile open ABSL_GUARDED_BY(mutex);
  };

  template <typename Record>
  absl::Status AddNode(Position at, const std::vector<Record>& records, int level, bool has_block);
  absl::Status CloseTile(Position at, OpenTile tile);
  std::shared_ptr<SharedTile> TileAt(int height, uint64_t place);

  const TrackNumber track_;
  const uint32_t row_;
  BlockWriter& blocks_;
  const int overview_level_;
  absl::Mutex mutex_;
  // By height and place.
  absl::flat_hash_map<std::pair<int, uint64_t>, std::shared_ptr<SharedTile>> tiles_
      ABSL_GUARDED_BY(mutex_);
};

extern template class RowTree<Slice>;
extern template class RowTree<Sample>;

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_ROW_TREE_H_
