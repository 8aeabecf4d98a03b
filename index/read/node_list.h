#ifndef TRACEZOOM_INDEX_READ_NODE_LIST_H_
#define TRACEZOOM_INDEX_READ_NODE_LIST_H_

#include <cstdint>

#include "index/read/index.h"

namespace tracezoom {

// One row of one track.
struct RowRef {
  const Index* index;
  TrackNumber track;
  uint32_t row;
  uint64_t size;  // Its events.

  // `row` is one of the track's, or kOverhangRow.
  static RowRef Of(const Index& index, const stored::Track& track, uint32_t row) {
    return {&index, static_cast<TrackNumber>(track.number()), row,
            row == kOverhangRow ? track.overhang_size() : track.row_sizes(static_cast<int>(row))};
  }
};

// One list of the directory. It keeps the page that it read last. Not thread-safe.
class NodeList {
 public:
  NodeList(const Index& index, Series series)
      : index_(&index),
        key_(ListKey::Of(series)),
        size_(index.manifest().series_blocks(static_cast<int>(series))) {}
  // `height` is a multiple of kPageHeights.
  NodeList(const RowRef& row, int height)
      : index_(row.index),
        key_(ListKey::Of(row.track, row.row, height)),
        size_(NodesAtHeight(row.size, height)) {}

  const Index& index() const { return *index_; }

  // In a row, the list also has the nodes that are up to kPageHeights - 1 heights `above` its own.
  uint64_t size(int above = 0) const {
    uint64_t nodes = size_;
    for (; above > 0; --above) nodes = (nodes + kFanOut - 1) / kFanOut;
    return nodes;
  }
  absl::StatusOr<Node> At(uint64_t place, int above = 0);
  // The place of the first node whose `last` is at least `key`, or size().
  absl::StatusOr<uint64_t> FirstReaching(int64_t key);

 private:
  absl::Status Load(uint64_t page);
  uint64_t NodesInPage(int above) const;

  const Index* index_;
  ListKey key_;
  uint64_t size_;
  Block<Node> page_;
  uint64_t page_number_ = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_READ_NODE_LIST_H_
