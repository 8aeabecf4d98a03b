#ifndef TRACEZOOM_QUERY_ANALYSIS_DIFF_CHANGE_TABLE_H_
#define TRACEZOOM_QUERY_ANALYSIS_DIFF_CHANGE_TABLE_H_

#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "proto/analysis.pb.h"
#include "query/analysis/stats/grouping.h"
#include "query/base/page.h"
#include "query/base/query_context.h"
#include "query/base/sorter.h"
#include "query/method/reply.h"

namespace tracezoom {

// One value for the earlier side of a comparison, and one for the later.
template <typename T>
using BothSides = std::array<T, 2>;

// Pairs up any number of groups from two sides, and ranks them by change. Not thread-safe.
class ChangeTable {
 public:
  // What a group's title is read from. The table holds no text, so that it can spill.
  struct Member {
    RunSlice slice;
    GroupMark mark;
  };
  using TitleReader = std::function<absl::StatusOr<GroupTitle>(const Member&)>;

  // With `by_common_name`, groups are paired and added up by CommonName(). The answer keeps
  // `read_title`. The context must outlive the table.
  ChangeTable(TitleReader read_title, bool by_common_name, const QueryContext& context);

  absl::Status Add(size_t side, const GroupSum& group);
  // The self time of all that was added.
  const BothSides<WidePicos>& totals() const { return totals_; }

  // Gives back memory, which the next side may need for its table of steps.
  absl::Status Spill();

  // Pairs the groups, and divides each side's figures by its divisor. Gives the median, over the
  // pairs that have both sides, of the later count over the earlier.
  absl::StatusOr<std::optional<double>> Rank(BothSides<uint64_t> divisors);
  // Adds the rows, `total` and `next_offset` to `head`.
  absl::StatusOr<Reply> Finish(api::Diff head, const Page& page);

 private:
  // Some or all of the groups that are paired.
  struct Pair {
    BothSides<WidePicos> self{};
    BothSides<uint64_t> count{};
    BothSides<LongestSlice> longest;
    Fingerprint key;       // Of its kind, and the name by which it is paired.
    Fingerprint own_name;  // Of the member.
    Member member;
    SliceKind kind{};
    bool has_several_names = false;

    void Add(const Pair& other);
    bool operator<(const Pair& other) const { return key < other.key; }
  };
  struct RankedPair;

  const TitleReader read_title_;
  const bool by_common_name_;
  const QueryContext& context_;
  Reservation memory_{context_.memory};
  // A name comes once for each step, so it is first added up here.
  absl::flat_hash_map<std::pair<Fingerprint, SliceKind>, Pair> by_own_name_;
  Sorter<Pair> parts_;
  BothSides<WidePicos> totals_{};
  BothSides<uint64_t> divisors_{};
  std::shared_ptr<Sorter<RankedPair>> ranked_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ANALYSIS_DIFF_CHANGE_TABLE_H_
