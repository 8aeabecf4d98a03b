#include "index/read/summaries.h"

#include <algorithm>

#include "index/read/cursor.h"

namespace tracezoom {
namespace {

// Goes down a row's tree as far as each part of the range needs.
template <typename Event>
class Descent {
 public:
  using Summary = SummaryOf<Event>;

  Descent(const RowRef& row, int level, Picos from, Picos until, size_t limit,
          std::vector<Summary>& items)
      : index_(*row.index),
        level_(level),
        from_(from),
        until_(until),
        limit_(limit),
        items_(items) {
    while (NodesAtHeight(row.size, root_height_) > 1) ++root_height_;
    tiers_.reserve(root_height_ / kPageHeights + 1);
    for (int height = 0; height <= root_height_; height += kPageHeights) {
      tiers_.emplace_back(row, height);
    }
  }

  absl::Status Run() { return Visit(root_height_, 0); }

 private:
  absl::Status Visit(int height, uint64_t place) {
    NodeList& nodes = tiers_[height / kPageHeights];
    const int above = height % kPageHeights;
    if (place >= nodes.size(above) || items_.size() > limit_) return absl::OkStatus();
    TZ_ASSIGN_OR_RETURN(const Node node, nodes.At(place, above));
    if (node.last < from_ || node.first >= until_) return absl::OkStatus();
    if (height == 0) return Take<Event>(node);
    if (node.level <= level_) return Take<Summary>(node);
    for (uint64_t child = 0; child < kFanOut; ++child) {
      TZ_RETURN_IF_ERROR(Visit(height - 1, place * kFanOut + child));
    }
    return absl::OkStatus();
  }

  template <typename Record>
  absl::Status Take(const Node& node) {
    TZ_ASSIGN_OR_RETURN(const Block<Record> block, index_.ReadRecords<Record>(node.block));
    auto record = std::ranges::lower_bound(*block, from_, {}, &Record::end);
    const auto end = std::ranges::lower_bound(record, block->end(), until_, {}, &Record::start);
    for (const int level = level_; record != end; ++record) {
      if constexpr (std::is_same_v<Record, Summary>) {
        AppendAtLevel(items_, *record, level);
      } else {
        AppendAtLevel(items_, Summary::Of(*record), level);
      }
    }
    return absl::OkStatus();
  }

  const Index& index_;
  const int level_;
  const Picos from_;
  const Picos until_;
  const size_t limit_;
  std::vector<Summary>& items_;
  int root_height_ = 0;
  std::vector<NodeList> tiers_;
};

}  // namespace

template <typename Event>
absl::Status ReadSummaries(const RowRef& row, int level, Picos from, Picos until, size_t limit,
                           std::vector<SummaryOf<Event>>& items) {
  return Descent<Event>(row, level, from, until, limit, items).Run();
}

template absl::Status ReadSummaries<Slice>(const RowRef&, int, Picos, Picos, size_t,
                                           std::vector<Item>&);
template absl::Status ReadSummaries<Sample>(const RowRef&, int, Picos, Picos, size_t,
                                            std::vector<CounterItem>&);

absl::StatusOr<std::optional<Sample>> SampleInForce(const RowRef& row, Picos time) {
  Cursor<Sample> later(row);
  later.Seek(Narrow(WidePicos{time} + 1));
  if (!later.done() && later.place() > 0) return (*later.block())[later.place() - 1];
  if (later.block_number() > 0) {
    later.SeekBlock(later.block_number() - 1);
    if (!later.done()) return later.block()->back();
  }
  TZ_RETURN_IF_ERROR(later.status());
  return std::nullopt;
}

}  // namespace tracezoom
