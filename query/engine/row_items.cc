#include "query/engine/row_items.h"

#include <algorithm>
#include <bit>

namespace tracezoom {
namespace {

// Beyond the limit, for those that were read and lie outside the window.
constexpr size_t kEdgeItems = 8;

// `window` widened to whole buckets, and by `buckets_before` more.
Window Widen(const Window& window, int level, int buckets_before) {
  if (level == kUnmerged) return window;
  const WidePicos width = WidePicos{1} << level;
  return {Narrow(((WidePicos{window.start} >> level) - buckets_before) * width),
          Narrow((((WidePicos{window.end} - 1) >> level) + 1) * width)};
}

bool MayHaveEvents(const TrackPart& part, const Window& range) {
  return part.stored->end_ps() >= range.start && part.stored->start_ps() < range.end;
}

// For items that come from several rows or pieces.
template <typename Summary>
void MergeAgain(std::vector<Summary>& items, int level) {
  std::ranges::stable_sort(items, {}, &Summary::start);
  std::vector<Summary> merged;
  for (const Summary& item : items) AppendAtLevel(merged, item, level);
  items = std::move(merged);
}

}  // namespace

int LevelFor(const Window& window, uint64_t resolution) {
  if (resolution == 0) return kUnmerged;
  const uint64_t span = static_cast<uint64_t>(window.end) - static_cast<uint64_t>(window.start);
  return std::min<int>(std::bit_width((std::max<uint64_t>(span, 1) - 1) / resolution), kMaxLevel);
}

RowItemReader::Items RowItemReader::ReadRow(const Track& track, uint32_t row, const Window& window,
                                            int level, size_t limit) {
  return Read(track, {row}, window, level, limit);
}

RowItemReader::Items RowItemReader::ReadOccupancy(const Track& track, const Window& window,
                                                  int level, size_t limit) {
  return Read(track, {0, kOverhangRow}, window, level, limit);
}

RowItemReader::Items RowItemReader::Read(const Track& track, std::initializer_list<uint32_t> rows,
                                         const Window& window, int level, size_t limit) {
  // Short slices that start in the bucket before the window may reach into it. Those of the bucket
  // before that cannot, so it does no harm that only some of them are read.
  const Window range = Widen(window, level, 1);
  items_.clear();
  int sources = 0;
  for (const TrackPart& part : track.parts) {
    for (const uint32_t row : rows) {
      const RowRef stored = part.Row(row);
      if (stored.size == 0 || !MayHaveEvents(part, range)) continue;
      of_part_.clear();
      TZ_RETURN_IF_ERROR(ReadSummaries<Slice>(stored, level, range.start, range.end,
                                              limit + kEdgeItems, of_part_));
      // Nothing from elsewhere can merge with an only source's items, so it is windowed at once.
      const bool is_only = track.parts.size() == 1 && rows.size() == 1;
      for (const Item& item : of_part_) {
        if (is_only && !window.Shows(item.start, item.end())) continue;
        PieceItem& added = items_.emplace_back();
        static_cast<Item&>(added) = item;
        added.piece = part.piece;
      }
      if (is_only) return &items_;
      ++sources;
    }
    if (items_.size() > 4 * (limit + kEdgeItems)) break;
  }
  if (sources > 1) MergeAgain(items_, level);
  std::erase_if(items_, [&](const Item& item) { return !window.Shows(item.start, item.end()); });
  return &items_;
}

absl::StatusOr<std::vector<CounterItem>> RowItemReader::ReadCounter(const Track& track,
                                                                    const Window& window, int level,
                                                                    size_t limit) {
  const Window range = Widen(window, level, 0);
  std::vector<CounterItem> items;
  for (const TrackPart& part : track.parts) {
    if (!MayHaveEvents(part, range)) continue;
    TZ_RETURN_IF_ERROR(ReadSummaries<Sample>(part.Row(0), level, range.start, range.end,
                                             limit + kEdgeItems, items));
  }
  if (track.parts.size() > 1) MergeAgain(items, level);
  return items;
}

absl::StatusOr<std::optional<Sample>> SampleInForce(const Track& track, Picos time) {
  for (auto part = track.parts.rbegin(); part != track.parts.rend(); ++part) {
    if (part->stored->start_ps() <= time) return SampleInForce(part->Row(0), time);
  }
  return std::nullopt;
}

}  // namespace tracezoom
