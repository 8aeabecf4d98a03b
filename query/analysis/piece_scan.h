// Finds the selected slices of one piece. Times here are the host's.

#ifndef TRACEZOOM_QUERY_ANALYSIS_PIECE_SCAN_H_
#define TRACEZOOM_QUERY_ANALYSIS_PIECE_SCAN_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "query/analysis/label_set.h"

namespace tracezoom {

// Holds for all the selected slices in some leaves.
struct SliceBounds {
  Picos first_start = kMaxPicos;
  Picos last_start = -kMaxPicos;
  Picos max_duration = 0;
};

// The unit of a scan's work: some of 64 consecutive leaves of a row.
struct Stretch {
  static constexpr uint64_t kLeaves = Posting::kLeaves;

  const stored::Track* track = nullptr;
  uint32_t row = 0;
  uint64_t first_leaf = 0;
  uint64_t leaf_mask = 0;  // Bit n stands for leaf `first_leaf + n`.
  SliceBounds bounds;
};

// Thread-safe. What it was made from must outlive it.
class PieceScan {
 public:
  // kCounted reads the postings wherever they give count(), even if they spare no leaf.
  enum class Wish { kPlain, kCounted };
  static absl::StatusOr<PieceScan> Plan(const Selection& selection, const SelectedPiece& piece,
                                        const QueryContext& context, Wish wish = Wish::kPlain);

  // They hold every selected slice. With a test of text, each of their leaves has such a text.
  std::vector<Stretch>& stretches() { return stretches_; }
  // How many slices are selected, if that is known without reading them.
  std::optional<uint64_t> count() const { return count_; }

  // Gives `visit` the selected slices of each leaf in turn.
  using Visitor = absl::FunctionRef<absl::Status(const std::vector<Slice>&)>;
  absl::Status Read(const Stretch& stretch, Visitor visit) const {
    return Read(stretch, false, [](const SliceBounds&) { return true; }, visit);
  }
  absl::Status Read(const Stretch& stretch, bool last_leaf_first,
                    absl::FunctionRef<bool(const SliceBounds&)> wants_leaf, Visitor visit) const;

  RunSlice Locate(const Stretch& stretch, const Slice& slice) const {
    return {piece_.piece, {stretch.track, stretch.row, slice}};
  }

 private:
  PieceScan(const Selection& selection, const SelectedPiece& piece, const QueryContext& context,
            LabelSet labels)
      : selection_(selection), piece_(piece), context_(context), labels_(std::move(labels)) {}

  const Index& index() const { return *piece_.piece->index; }
  SliceKind KindOn(const stored::Track& track) const;
  absl::Status PlanFromPostings();
  absl::Status PlanRow(const stored::Track& track, uint32_t row);
  absl::Status Sift(const std::vector<Slice>& leaf, SliceKind on_track, ArgsReader& reader,
                    std::vector<Slice>& selected) const;

  const Selection& selection_;
  const SelectedPiece& piece_;
  const QueryContext& context_;
  LabelSet labels_;
  std::vector<Stretch> stretches_;
  std::optional<uint64_t> count_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ANALYSIS_PIECE_SCAN_H_
