#include "query/analysis/piece_sums.h"

#include <map>
#include <mutex>

#include "query/analysis/clipped_self.h"
#include "query/analysis/piece_scan.h"

namespace tracezoom {
namespace {

class PieceSummer {
 public:
  PieceSummer(const Selection& selection, const SelectedPiece& selected, const Grouping& grouping,
              const QueryContext& context, GroupTable& table)
      : selection_(selection),
        selected_(selected),
        piece_(*selected.piece),
        grouping_(grouping),
        context_(context),
        table_(table) {}

  absl::Status FromTotals() {
    return ParallelFor(NodeList(*piece_.index, Series::kTotals).size(), context_.threads,
                       [&](size_t block) { return AddTotals(block); });
  }

  absl::Status FromSlices() {
    TZ_ASSIGN_OR_RETURN(PieceScan scan, PieceScan::Plan(selection_, selected_, context_));
    TZ_RETURN_IF_ERROR(ParallelFor(scan.stretches().size(), context_.threads, [&](size_t place) {
      return AddStretch(scan, scan.stretches()[place]);
    }));
    std::vector<std::vector<RunSlice>> tracks;
    tracks.reserve(cut_.size());
    for (auto& [number, cut] : cut_) tracks.push_back(std::move(cut));
    return ParallelFor(tracks.size(), context_.threads,
                       [&](size_t place) { return AddCut(tracks[place]); });
  }

 private:
  absl::Status AddTotals(uint64_t block) {
    TZ_RETURN_IF_ERROR(context_.CheckWanted());
    Cursor<LabelTotal> totals(*piece_.index, Series::kTotals);
    totals.SeekBlock(block);
    TZ_RETURN_IF_ERROR(totals.status());
    LabelReader labels(*piece_.index);
    Grouper grouper(grouping_, piece_);
    std::vector<GroupSum> sums;
    for (const LabelTotal& total : *totals.block()) {
      TZ_ASSIGN_OR_RETURN(const LabelText label, labels.Read(total.label));
      if (!selection_.Admits(label)) continue;
      TZ_ASSIGN_OR_RETURN(
          const GroupSum sum,
          grouper.SumOf({&piece_, {.slice = {.label = total.label}}},
                        KindOnTrack(total.kind, total.on_annotation_track),
                        {total.total, total.self, total.count, total.min, total.max}));
      if (selection_.Admits(sum.kind)) sums.push_back(sum);
    }
    return table_.AddAll(sums);
  }

  absl::Status AddStretch(const PieceScan& scan, const Stretch& stretch) {
    Grouper grouper(grouping_, piece_);
    absl::flat_hash_map<LabelId, Figures> by_label;
    std::vector<GroupSum> sums;
    TZ_RETURN_IF_ERROR(scan.Read(stretch, [&](const std::vector<Slice>& slices) -> absl::Status {
      for (const Slice& slice : slices) {
        const std::optional<Picos> self = PlainClippedSelf(slice, selected_.window);
        if (!self) {
          const std::lock_guard lock(cut_mutex_);
          cut_[stretch.track->number()].push_back(scan.Locate(stretch, slice));
        } else if (grouping_.follows_label_in_track()) {
          by_label[slice.label].Add(Clipped(slice, *self));
        } else {
          TZ_RETURN_IF_ERROR(
              Append(grouper, scan.Locate(stretch, slice), Clipped(slice, *self), sums));
        }
      }
      return absl::OkStatus();
    }));
    for (const auto& [label, figures] : by_label) {
      TZ_RETURN_IF_ERROR(Append(grouper, scan.Locate(stretch, {.label = label}), figures, sums));
    }
    return table_.AddAll(sums);
  }

  absl::Status AddCut(std::vector<RunSlice>& cut) {
    TZ_RETURN_IF_ERROR(ClipSelfTimes(cut, selected_.window, context_));
    Grouper grouper(grouping_, piece_);
    std::vector<GroupSum> sums;
    for (const RunSlice& one : cut) {
      const Slice& slice = one.placed.slice;
      TZ_RETURN_IF_ERROR(Append(grouper, one, Clipped(slice, slice.self), sums));
    }
    return table_.AddAll(sums);
  }

  Figures Clipped(const Slice& slice, Picos self) const {
    return Figures::Of(ClippedDuration(slice, selected_.window), self);
  }

  // `sums` spares the table's lock. It is handed over whenever it has grown.
  absl::Status Append(Grouper& grouper, const RunSlice& slice, const Figures& figures,
                      std::vector<GroupSum>& sums) {
    TZ_ASSIGN_OR_RETURN(const GroupSum sum,
                        grouper.SumOf(slice, KindOnTrack(slice.track()), figures));
    sums.push_back(sum);
    return sums.size() < kBlockEvents ? absl::OkStatus() : table_.AddAll(std::exchange(sums, {}));
  }

  const Selection& selection_;
  const SelectedPiece& selected_;
  const Piece& piece_;
  const Grouping& grouping_;
  const QueryContext& context_;
  GroupTable& table_;

  // By track, the slices whose self time in the window is not known yet: at most two a row.
  std::mutex cut_mutex_;
  std::map<uint32_t, std::vector<RunSlice>> cut_;
};

}  // namespace

absl::Status SumPiece(const Selection& selection, const SelectedPiece& piece,
                      const Grouping& grouping, const QueryContext& context, GroupTable& table) {
  PieceSummer summer(selection, piece, grouping, context, table);
  const bool totals_suffice =
      piece.has_true_totals && grouping.follows_label_in_piece() && !selection.tests_each_slice();
  return totals_suffice ? summer.FromTotals() : summer.FromSlices();
}

}  // namespace tracezoom
