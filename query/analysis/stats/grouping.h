// How stats tells which slices belong together.

#ifndef TRACEZOOM_QUERY_ANALYSIS_STATS_GROUPING_H_
#define TRACEZOOM_QUERY_ANALYSIS_STATS_GROUPING_H_

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "index/base/fingerprint.h"
#include "index/read/arg_reader.h"
#include "query/scan/arg_filter.h"
#include "query/scan/slice_batch.h"
#include "query/work/paths/origin_reader.h"
#include "query/work/paths/segment.h"
#include "query/work/steps/step_table.h"

namespace tracezoom {

struct Grouping {
  enum class By {
    kName,
    kCategory,
    kHost,
    kTrack,
    kLauncher,
    kArg,
    kLauncherArg,
    kStep,
    kModule,
    kModuleClass,
    kSource,
    kFrame,
    kScope,
  };

  By by = By::kName;
  std::string arg_key;

  // Such as "name", "module" or "arg:KEY". An error names `parameter`.
  static absl::StatusOr<Grouping> Parse(absl::string_view parameter, absl::string_view text);
  std::string ToString() const;

  // Whether slices with one label are in one group, if they share a piece.
  bool follows_label_in_piece() const { return by <= By::kHost; }
  // Whether it takes only device work, unless the filter names kinds.
  bool is_for_work() const { return by > By::kTrack && by != By::kArg; }
  // Whether a slice of the launch chain may name the group.
  bool follows_chain() const { return is_for_work() && by != By::kStep; }
  // What it asks of a slice's origin, if that names the group.
  std::optional<OriginKey> origin_key() const;
};

// What the work table and the step table say of a slice, as far as a query has asked.
struct SliceContext {
  const Segment* segment = nullptr;
  const WorkRow* row = nullptr;  // In that.
  const RankStep* step = nullptr;
};

// What a grouping found there: a frame of the slice's path, or its step.
struct GroupMark {
  bool is_found = false;
  LabelId label{};
  uint64_t number =
      0;  // The frame's ordinal if its arguments are wanted, or the step's occurrence.

  Slice slice() const { return {.ordinal = static_cast<Ordinal>(number), .label = label}; }
};
// One for each of a query's one or two groupings.
using GroupMarks = std::array<GroupMark, 2>;

struct Figures {
  WidePicos total = 0;
  WidePicos self = 0;
  uint64_t count = 0;
  Picos min = kMaxPicos;
  Picos max = 0;

  static Figures Of(Picos duration, Picos self) { return {duration, self, 1, duration, duration}; }
  Picos mean() const { return count == 0 ? 0 : Narrow(total / count); }

  void Add(const Figures& more) {
    total += more.total;
    self += more.self;
    count += more.count;
    min = std::min(min, more.min);
    max = std::max(max, more.max);
  }
};

// The values of an argument, over the slices in which it is a number.
struct ArgSum {
  ArgNumber sum = 0;  // Integers add up exactly while they fit in 64 bits.
  double time_ps = 0;
  uint64_t count = 0;

  void Add(const ArgSum& more) {
    sum += more.sum;
    time_ps += more.time_ps;
    count += more.count;
  }
};

// The longest of some slices, and of those that tie the one with the least id.
struct LongestSlice {
  Picos duration = -1;  // If there is none.
  SliceId id{};

  explicit operator bool() const { return duration >= 0; }
  void Add(const LongestSlice& other) {
    if (std::tie(other.duration, id) > std::tie(duration, other.id)) *this = other;
  }
};

// Some or all of one group. It holds no text, so that it has a fixed size and can spill.
struct GroupSum {
  Fingerprint key;  // Of its kind and its names.
  Figures figures;
  std::array<uint8_t, 23> initials{};  // How its name begins, to order groups that tie.
  SliceKind kind{};
  RunSlice member;  // One of its slices, from which and `marks` its names can be read.
  GroupMarks marks;
  ArgSum arg;
  uint64_t calls = 0;  // Of its launcher.
  LongestSlice longest;

  void Add(const GroupSum& more) {
    figures.Add(more.figures);
    arg.Add(more.arg);
    calls += more.calls;
    longest.Add(more.longest);
  }
  bool operator<(const GroupSum& other) const { return key < other.key; }
};

// What one grouping calls a group.
struct GroupTitle {
  std::string text;
  bool is_number = false;        // It is an argument's value, and that is a finite number.
  std::optional<TrackId> track;  // Tells apart tracks that have one name.
};

// A group with no figures yet.
GroupSum NewGroup(SliceKind kind, const GroupTitle& title, const GroupTitle& then,
                  const RunSlice& member, const GroupMarks& marks);

// Finds the groups of one piece's slices. Not thread-safe.
//
// Of a slice it reads only the label if follows_label_in_piece().
class Grouper {
 public:
  // Both must outlive it.
  Grouper(const Grouping& grouping, const Piece& piece);

  // `place` is that of the grouping among its query's.
  GroupMark MarkOf(const SliceContext& context, size_t place) const;
  // Slices with one code have one name, and the code is much cheaper to find.
  absl::StatusOr<uint64_t> CodeOf(const SliceRow& row, const Slice& slice, const GroupMark& mark) {
    if (grouping_.by <= Grouping::By::kCategory) return static_cast<uint64_t>(slice.label);
    return CodeBeyondLabel(row, slice, mark);
  }
  absl::StatusOr<GroupTitle> TitleOf(const RunSlice& slice, const GroupMark& mark);

 private:
  absl::StatusOr<uint64_t> CodeBeyondLabel(const SliceRow& row, const Slice& slice,
                                           const GroupMark& mark);
  absl::StatusOr<GroupTitle> LabelPart(LabelId label, absl::string_view LabelText::* part);
  absl::StatusOr<GroupTitle> ArgTitle(const Slice& slice);

  const Grouping& grouping_;
  const std::optional<OriginKey> origin_key_ = grouping_.origin_key();
  LabelReader labels_;
  ArgColumnReader arg_;
  std::optional<OriginReader> origins_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ANALYSIS_STATS_GROUPING_H_
