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
    do {
      heights_.emplace_back(row, heights_.size());
    } while (heights_.back().size() > 1);
  }

  absl::Status Run() { return Visit(heights_.size() - 1, 0); }

 private:
  absl::Status Visit(size_t height, uint64_t place) {
    if (place >= heights_[height].size() || items_.size() > limit_) return absl::OkStatus();
    TZ_ASSIGN_OR_RETURN(const Node node, heights_[height].At(place));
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
    for (; record != block->end() && record->start < until_; ++record) {
      if constexpr (std::is_same_v<Record, Summary>) {
        AppendAtLevel(items_, *record, level_);
      } else {
        AppendAtLevel(items_, Summary::Of(*record), level_);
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
  std::vector<NodeList> heights_;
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
