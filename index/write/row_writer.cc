#include "index/write/row_writer.h"

#include <array>
#include <bit>

#include "index/base/dispatch.h"

namespace tracezoom {
namespace {

template <typename Summary, typename Child>
decltype(auto) AsSummary(const Child& child) {
  if constexpr (std::is_same_v<Summary, Child>) {
    return (child);
  } else {
    return Summary::Of(child);
  }
}

// Appends `more` to `items`, and merges them all at the lowest level from `level` up at which at
// most `limit` are left. Gives that level.
template <typename Summary, typename Child>
TZ_FOR_EACH_PROCESSOR int MergeToFit(std::vector<Summary>& items, const std::vector<Child>& more,
                                     int level, size_t limit) {
  std::array<uint32_t, kMaxLevel + 2> merges_at{};
  const auto count = [&](const Summary& a, const Summary& b) {
    ++merges_at[std::bit_width(Separation(a, b))];
  };
  for (size_t i = 1; i < items.size(); ++i) count(items[i - 1], items[i]);
  if (!items.empty() && !more.empty()) count(items.back(), AsSummary<Summary>(more.front()));
  for (size_t i = 1; i < more.size(); ++i) {
    count(AsSummary<Summary>(more[i - 1]), AsSummary<Summary>(more[i]));
  }
  size_t left = items.size() + more.size();
  for (int below = 0; below <= level; ++below) left -= merges_at[below];
  while (left > limit) left -= merges_at[++level];

  size_t kept = std::min<size_t>(items.size(), 1);
  for (size_t i = 1; i < items.size(); ++i) {
    if (Separation(items[kept - 1], items[i]) >> level == 0) {
      items[kept - 1].Absorb(items[i]);
    } else if (kept++ != i) {
      items[kept - 1] = items[i];
    }
  }
  items.resize(kept);
  items.reserve(left);
  for (const Child& child : more) AppendAtLevel<Summary>(items, AsSummary<Summary>(child), level);
  return level;
}

template <typename Record>
Node NodeOver(const std::vector<Record>& records, int level) {
  return {.first = records.front().start, .last = records.back().end(), .level = level};
}

}  // namespace

template <typename Event>
absl::StatusOr<uint64_t> RowWriter<Event>::Finish() {
  if (!leaf_.empty()) TZ_RETURN_IF_ERROR(WriteLeaf());
  for (int height = 1; NodesAtHeight(written_events_, height - 1) > 1; ++height) {
    if (tiles_[height - 1].children > 0) TZ_RETURN_IF_ERROR(WriteTile(height));
  }
  return written_events_;
}

template <typename Event>
absl::Status RowWriter<Event>::WriteLeaf() {
  const uint64_t number = written_events_ / kBlockEvents;
  std::vector<Event> leaf = std::exchange(leaf_, {});
  const bool is_full = leaf.size() == kBlockEvents;
  if (is_full) leaf_.reserve(kBlockEvents);
  written_events_ += leaf.size();
  if (observer_) TZ_RETURN_IF_ERROR(observer_(number, leaf));
  if (is_full || number > 0) TZ_RETURN_IF_ERROR(AddChild(1, leaf, 0));
  const Node node = NodeOver(leaf, 0);
  return Write(0, number, node, std::move(leaf));
}

template <typename Event>
absl::Status RowWriter<Event>::WriteTile(int height) {
  OpenTile& open = tiles_[height - 1];
  OpenTile tile = std::exchange(open, {.written = open.written + 1});
  if (tile.children > 1 && tile.children < kFanOut) {
    tile.level = MergeToFit(tile.items, std::vector<Summary>(), tile.level,
                            kBlockEvents * tile.children / kFanOut);
  }
  TZ_RETURN_IF_ERROR(AddChild(height + 1, tile.items, tile.level));
  Node node = NodeOver(tile.items, tile.level);
  if (tile.children == 1) {
    node.level = Node::kNoTile;
    tile.items.clear();
  }
  return Write(height, tile.written, node, std::move(tile.items));
}

template <typename Event>
template <typename Child>
absl::Status RowWriter<Event>::AddChild(int height, const std::vector<Child>& child, int level) {
  if (std::ssize(tiles_) < height) tiles_.emplace_back();
  OpenTile& tile = tiles_[height - 1];
  tile.level = MergeToFit(tile.items, child, std::max(level, tile.level), kBlockEvents);
  return ++tile.children < kFanOut ? absl::OkStatus() : WriteTile(height);
}

template <typename Event>
template <typename Record>
absl::Status RowWriter<Event>::Write(int height, uint64_t place, Node node,
                                     std::vector<Record> records) {
  const auto entry = BlockWriter::Entry::InRow(track_, row_, height, place, node);
  return queue_.Add([&blocks = blocks_, entry, records = std::move(records)] {
    return blocks.AddRecords(entry, records);
  });
}

template class RowWriter<Slice>;
template class RowWriter<Sample>;

}  // namespace tracezoom
