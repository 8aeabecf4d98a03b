// How blocks are found. Blocks are written in any order, under numbers. The directory then
// lists them: as a tree for each row of each track, and as a plain series for everything else.

#ifndef TRACEZOOM_INDEX_FORMAT_DIRECTORY_H_
#define TRACEZOOM_INDEX_FORMAT_DIRECTORY_H_

#include <compare>
#include <cstdint>
#include <string>
#include <tuple>

#include "index/format/buckets.h"
#include "index/format/records.h"

namespace tracezoom {

// A leaf holds this many events, but for a row's last, and a tile at most this many items. A
// viewport decodes about two blocks a row beyond what it shows, so larger ones cost latency.
inline constexpr size_t kBlockEvents = 1024;
// A tile summarises this many blocks, which bounds both the pyramid's size (a third of the leaves)
// and a viewport's work (this many times what it returns).
inline constexpr uint64_t kFanOut = 4;
// A page of the directory holds this many nodes, and in a row also the 16, 4 and 1 above them. So
// the way down from the root of a billion slices takes three pages.
inline constexpr uint64_t kPageNodes = 64;
inline constexpr int kPageHeights = 4;

// A row beside a track's own. It holds the time that the track is busy and row 0 is not, which
// there is only where slices overlap without nesting.
inline constexpr uint32_t kOverhangRow = 0xffffffff;

// Indexes store these numbers.
enum class Series : uint8_t {
  kArgs,       // Places and arguments, by ordinal.
  kLabels,     // Names and categories, by label.
  kLabelArgs,  // The arguments that come with labels, by label.
  kTotals,     // LabelTotal records.
  kPostings,   // Posting records.
  kFlowsIn,    // Link records, to the slices that arrows come from.
  kFlowsOut,   // Link records, to the slices that arrows go to.
  kEnds,       // Link records, to ends that bring arguments of their own.
  kSteps,      // Step records.
};
inline constexpr size_t kSeriesCount = 9;

// Names one list of pages: a series, or kPageHeights heights of a row's tree.
struct ListKey {
  static constexpr uint16_t kRows = 0xff;

  uint16_t section = 0;
  uint16_t tier = 0;
  TrackNumber track{};
  uint64_t row = 0;

  static ListKey Of(Series series) { return {.section = static_cast<uint16_t>(series)}; }
  static ListKey Of(TrackNumber track, uint32_t row, int height) {
    return {kRows, static_cast<uint16_t>(height / kPageHeights), track, row};
  }

  bool operator==(const ListKey&) const = default;
  // The order of PageKey().
  auto operator<=>(const ListKey& other) const {
    return std::tie(section, track, row, tier) <=>
           std::tie(other.section, other.track, other.row, other.tier);
  }
};

// Describes one block. In a row, node n at height h + 1 is the tile over the nodes from n * kFanOut
// at height h; height 0 is the leaves.
struct Node {
  // The level of a node that has one child, and so no tile of its own.
  static constexpr int64_t kNoTile = kMaxLevel + 1;

  int64_t first = 0;  // In a row, the first start and the last end. In a series, keys.
  int64_t last = 0;
  int64_t level = 0;  // Of a tile's items.
  uint64_t block = 0;

  void Columns(auto& column, const Node& before) {
    column(first, before.last);
    column(last, first);
    column(level, 0);
    column(block, before.block);
  }
};

// How many nodes a row of `events` has at `height`. Its root is at the first height with one.
constexpr uint64_t NodesAtHeight(uint64_t events, int height) {
  uint64_t nodes = (events + kBlockEvents - 1) / kBlockEvents;
  for (; height > 0; --height) nodes = (nodes + kFanOut - 1) / kFanOut;
  return nodes;
}

// How many nodes of `height` a full page has. They follow those of the page's lower heights.
constexpr uint64_t PageNodesAtHeight(int height) {
  static_assert(kFanOut == 4);
  return kPageNodes >> (2 * (height % kPageHeights));
}

// The blocks from this number on are the overview: what a view of the whole run reads. They lie in
// the last tables, just before the directory.
inline constexpr uint64_t kFirstOverviewBlock = uint64_t{31} << 35;

// Keys in the LevelDB tables. Every block's sorts before every page's.
std::string BlockKey(uint64_t block);
std::string PageKey(const ListKey& list, uint64_t page);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_DIRECTORY_H_
