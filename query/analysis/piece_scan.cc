#include "query/analysis/piece_scan.h"

#include <algorithm>
#include <bit>

#include "absl/container/flat_hash_map.h"

namespace tracezoom {
namespace {

constexpr uint64_t kLeaves = Stretch::kLeaves;

// Postings of different labels name the same leaves. On one grid, each leaf comes once.
class StretchGrid {
 public:
  explicit StretchGrid(std::vector<Stretch>& stretches) : stretches_(stretches) {}

  void Add(const stored::Track& track, const Posting& posting) {
    const uint64_t shift = posting.first_leaf % kLeaves;
    const uint64_t first_leaf = posting.first_leaf - shift;
    AddLeaves(track, posting, first_leaf, posting.leaf_mask << shift);
    if (shift == 0) return;
    AddLeaves(track, posting, first_leaf + kLeaves, posting.leaf_mask >> (kLeaves - shift));
  }

 private:
  void AddLeaves(const stored::Track& track, const Posting& posting, uint64_t first_leaf,
                 uint64_t mask) {
    if (mask == 0) return;
    const uint64_t row = uint64_t{track.number()} << 32 | posting.row;
    const auto [place, is_new] = places_.try_emplace({row, first_leaf}, stretches_.size());
    if (is_new) stretches_.push_back({&track, posting.row, first_leaf});
    Stretch& stretch = stretches_[place->second];
    stretch.leaf_mask |= mask;
    stretch.bounds = {std::min(stretch.bounds.first_start, posting.first_start),
                      std::max(stretch.bounds.last_start, posting.last_start),
                      std::max(stretch.bounds.max_duration, posting.max_duration)};
  }

  std::vector<Stretch>& stretches_;
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, size_t> places_;
};

}  // namespace

absl::StatusOr<PieceScan> PieceScan::Plan(const Selection& selection, const SelectedPiece& piece,
                                          const QueryContext& context, Wish wish) {
  TZ_ASSIGN_OR_RETURN(LabelSet labels, LabelSet::Make(selection, *piece.piece->index, context));
  PieceScan scan(selection, piece, context, std::move(labels));
  if (selection.tests_text() || (wish == Wish::kCounted && piece.is_whole)) {
    TZ_RETURN_IF_ERROR(scan.PlanFromPostings());
    return scan;
  }
  for (const TrackPart& part : piece.parts) {
    const SliceKind kind = scan.KindOn(*part.stored);
    if (!selection.Admits(kind) && !selection.Admits(KindOfSlice(kind, true))) continue;
    for (int row = 0; row < part.stored->row_sizes_size(); ++row) {
      TZ_RETURN_IF_ERROR(scan.PlanRow(*part.stored, row));
    }
  }
  return scan;
}

SliceKind PieceScan::KindOn(const stored::Track& track) const {
  return KindOnTrack(*piece_.piece->track(static_cast<TrackNumber>(track.number())));
}

absl::Status PieceScan::PlanFromPostings() {
  std::vector<std::optional<SliceKind>> kinds(piece_.piece->tracks.size());  // Of chosen tracks.
  for (const TrackPart& part : piece_.parts) kinds[part.stored->number()] = KindOn(*part.stored);
  const Picos min_duration = selection_.filter().min_duration.value_or(0);

  StretchGrid grid(stretches_);
  uint64_t count = 0;
  Cursor<Posting> postings(index(), Series::kPostings);
  for (postings.Seek(labels_.FirstFrom({})); !postings.done();) {
    if (postings.place() == 0) TZ_RETURN_IF_ERROR(context_.CheckWanted());
    const Posting& posting = postings.front();
    if (const int64_t wanted = labels_.FirstFrom(posting.label); wanted > posting.key()) {
      postings.Seek(wanted);
      continue;
    }
    const stored::Track* track = index().track(posting.track);
    if (track == nullptr || std::cmp_greater_equal(posting.row, track->row_sizes_size())) {
      return index().Damaged();
    }
    const std::optional<SliceKind>& kind = kinds[track->number()];
    if (kind && labels_.Admits(posting.label, *kind) && posting.max_duration >= min_duration &&
        posting.first_start < piece_.window.end &&
        WidePicos{posting.last_start} + posting.max_duration >= piece_.window.start) {
      grid.Add(*track, posting);
      count += posting.count;
    }
    postings.Pop();
  }
  if (piece_.is_whole && !selection_.tests_each_slice()) count_ = count;
  return postings.status();
}

absl::Status PieceScan::PlanRow(const stored::Track& track, uint32_t row) {
  TZ_RETURN_IF_ERROR(context_.CheckWanted());
  NodeList leaves(RowRef::Of(index(), track, row), 0);
  TZ_ASSIGN_OR_RETURN(const uint64_t begin, leaves.FirstReaching(piece_.window.start));
  TZ_ASSIGN_OR_RETURN(const uint64_t at_end, leaves.FirstReaching(piece_.window.end));
  const uint64_t end = std::min(at_end + 1, leaves.size());
  for (uint64_t leaf = begin; leaf < end; leaf += kLeaves) {
    const uint64_t count = std::min(kLeaves, end - leaf);
    TZ_ASSIGN_OR_RETURN(const Node first, leaves.At(leaf));
    TZ_ASSIGN_OR_RETURN(const Node last, leaves.At(leaf + count - 1));
    stretches_.push_back({&track,
                          row,
                          leaf,
                          ~uint64_t{0} >> (kLeaves - count),
                          {first.first, last.last, kMaxPicos}});
  }
  return absl::OkStatus();
}

absl::Status PieceScan::Read(const Stretch& stretch, bool last_leaf_first,
                             absl::FunctionRef<bool(const SliceBounds&)> wants_leaf,
                             Visitor visit) const {
  const SliceKind on_track = KindOn(*stretch.track);
  NodeList leaves(RowRef::Of(index(), *stretch.track, stretch.row), 0);
  ArgsReader reader(index());
  std::vector<Slice> selected;
  for (uint64_t mask = stretch.leaf_mask; mask != 0;) {
    const int bit = last_leaf_first ? 63 - std::countl_zero(mask) : std::countr_zero(mask);
    mask ^= uint64_t{1} << bit;
    TZ_ASSIGN_OR_RETURN(const Node node, leaves.At(stretch.first_leaf + bit));
    if (node.first >= piece_.window.end || node.last < piece_.window.start) continue;
    const Picos extent = Narrow(WidePicos{node.last} - node.first);
    if (!wants_leaf({node.first, node.last, std::min(extent, stretch.bounds.max_duration)})) {
      continue;
    }
    TZ_RETURN_IF_ERROR(context_.CheckWanted());
    TZ_ASSIGN_OR_RETURN(const Block<Slice> leaf, index().ReadRecords<Slice>(node.block));
    TZ_RETURN_IF_ERROR(Sift(*leaf, on_track, reader, selected));
    TZ_RETURN_IF_ERROR(visit(selected));
  }
  return absl::OkStatus();
}

absl::Status PieceScan::Sift(const std::vector<Slice>& leaf, SliceKind on_track, ArgsReader& reader,
                             std::vector<Slice>& selected) const {
  const SliceFilter& filter = selection_.filter();
  const Picos min_duration = filter.min_duration.value_or(0);
  const Picos max_duration = filter.max_duration.value_or(kMaxPicos);
  std::vector<Arg> args;
  selected.clear();
  for (const Slice& slice : leaf) {
    if (!labels_.Admits(slice.label, on_track) || !piece_.window.Shows(slice.start, slice.end()) ||
        slice.duration < min_duration || slice.duration > max_duration) {
      continue;
    }
    if (!filter.args.empty()) {
      TZ_RETURN_IF_ERROR(reader.Read(slice, args));
      if (!selection_.Admits(args)) continue;
    }
    selected.push_back(slice);
  }
  return absl::OkStatus();
}

}  // namespace tracezoom
