#include "query/analysis/stats/piece_sums.h"

#include "query/scan/scan.h"
#include "query/work/costs/scope_costs.h"
#include "query/work/steps/step_totals.h"
#include "query/work/table/chained_slices.h"
#include "query/work/table/devices.h"

namespace tracezoom {
namespace {

class PieceSummer {
 public:
  PieceSummer(const Selection& selection, const SelectedPiece& selected, const Summing& summing,
              const QueryContext& context)
      : selection_(selection), selected_(selected), summing_(summing), context_(context) {}

  absl::Status Sum() {
    const bool totals_may_do = selected_.has_true_totals && !selection_.tests_each_slice() &&
                               summing_.groupings.size() == 1 && summing_.summed_arg.empty() &&
                               summing_.durations == nullptr;
    if (!totals_may_do) return FromSlices([](const Track&) { return true; });
    if (summing_.goes_by_label()) return FromIndexTotals();
    TZ_ASSIGN_OR_RETURN(const bool is_done, FromStepTotals());
    return is_done ? absl::OkStatus() : FromSlices([](const Track&) { return true; });
  }

 private:
  // They have a scope's span, and the times of device work as the file gives them.
  absl::Status FromIndexTotals() {
    const bool has_scopes = !PartsOf(piece_, HoldsScopes).empty();
    bool is_mended = false;
    if (selection_.Admits(SliceKind::kDevice)) {
      TZ_ASSIGN_OR_RETURN(const WorkTable work, WorkTable::Open(piece_, context_));
      is_mended = work.is_mended();
    }
    const auto needs_slices = [&](TrackKind kind, bool is_annotation) {
      return is_annotation ? has_scopes : kind == TrackKind::kDevice && is_mended;
    };
    TZ_RETURN_IF_ERROR(
        ParallelFor(NodeList(index_, Series::kTotals).size(), context_.threads,
                    [&](size_t block) -> absl::Status {
                      TZ_RETURN_IF_ERROR(context_.CheckWanted());
                      Cursor<LabelTotal> totals(index_, Series::kTotals);
                      totals.SeekBlock(block);
                      TZ_RETURN_IF_ERROR(totals.status());
                      TotalsAdder adder(*this);
                      for (const LabelTotal& total : *totals.block()) {
                        if (needs_slices(total.kind, total.on_annotation_track)) continue;
                        TZ_RETURN_IF_ERROR(adder.Add(
                            {.slice = {.label = total.label}},
                            KindOnTrack(total.kind, total.on_annotation_track), {},
                            {total.total, total.self, total.count, total.min, total.max}, 0));
                      }
                      return summing_.table.AddAll(adder.sums);
                    }));
    if (!has_scopes && !is_mended) return absl::OkStatus();
    return FromSlices(
        [&](const Track& track) { return needs_slices(track.kind, track.is_annotation()); });
  }

  // Gives false if they cannot answer.
  absl::StatusOr<bool> FromStepTotals() {
    const Grouping& grouping = summing_.groupings[0];
    const bool is_by_launcher = grouping.by == Grouping::By::kLauncher &&
                                !selection_.Admits(SliceKind::kHost) &&
                                !selection_.Admits(SliceKind::kAsync);
    const RunSteps* steps = summing_.steps;
    if ((!is_by_launcher && !grouping.follows_label_in_piece()) ||
        selection_.Admits(SliceKind::kAnnotation) || selection_.Admits(SliceKind::kDerived) ||
        summing_.only_steps != nullptr ||
        (steps != nullptr && (!steps->choice().is_default() || !steps->Keeps(piece_)))) {
      return false;
    }
    // To make them reads every slice, as a query of steps would have to anyway.
    TZ_ASSIGN_OR_RETURN(const auto totals,
                        ReadStepTotals(piece_, /*may_make=*/steps != nullptr, context_));
    if (!totals) return false;
    TotalsAdder adder(*this);
    for (const StepTotal& total : *totals) {
      TZ_RETURN_IF_ERROR(adder.Add({.track = index_.track(total.track),
                                    .slice = {.ordinal = total.ordinal, .label = total.label}},
                                   total.on_track, {total.has_launcher, total.launcher},
                                   {total.total, total.self, total.count, total.min, total.max},
                                   total.calls,
                                   summing_.outside_steps == nullptr || total.is_in_step));
    }
    TZ_RETURN_IF_ERROR(summing_.table.AddAll(adder.sums));
    return true;
  }

  // Makes groups of those totals that the selection admits.
  struct TotalsAdder {
    explicit TotalsAdder(const PieceSummer& summer) : summer(summer) {}

    absl::Status Add(const PlacedSlice& placed, SliceKind on_track, const GroupMark& mark,
                     const Figures& figures, uint64_t calls, bool counts = true) {
      TZ_ASSIGN_OR_RETURN(const LabelText label, labels.Read(placed.slice.label));
      const SliceKind kind = KindOfSlice(on_track, IsAnnotation(label));
      if (!summer.selection_.Admits(kind) || !summer.selection_.Admits(label))
        return absl::OkStatus();
      if (!counts) {
        *summer.summing_.outside_steps += figures.count;
        return absl::OkStatus();
      }
      const RunSlice member{&summer.piece_, placed};
      TZ_ASSIGN_OR_RETURN(const GroupTitle title, grouper.TitleOf(member, mark));
      sums.push_back(NewGroup(kind, title, {}, member, {mark}));
      sums.back().figures = figures;
      sums.back().calls = calls;
      if (placed.track != nullptr) sums.back().longest = {figures.max, member.id()};
      return absl::OkStatus();
    }

    const PieceSummer& summer;
    LabelReader labels{summer.index_};
    Grouper grouper{summer.summing_.groupings[0], summer.piece_};
    std::vector<GroupSum> sums;
  };

  absl::Status FromSlices(absl::FunctionRef<bool(const Track&)> takes) {
    TZ_ASSIGN_OR_RETURN(ScanPlan plan, ScanPlan::Make(selection_, selected_, context_));
    std::erase_if(plan.ranges(), [&](const LeafRange& range) {
      return !takes(*piece_.tracks[range.track->number()]);
    });
    if (summing_.steps != nullptr) {
      TZ_ASSIGN_OR_RETURN(steps_, summing_.steps->Open(piece_, context_));
    }
    if (summing_.counts_calls()) {
      TZ_ASSIGN_OR_RETURN(calls_, OrdinalSet::For(index_, context_));
    }
    TZ_ASSIGN_OR_RETURN(const SliceCosts costs, SliceCosts::Make(plan));
    TZ_RETURN_IF_ERROR(context_.InParallel(costs.scope_parts().size(), [&](size_t place) {
      return AddScopes(plan, costs.scope_parts()[place]);
    }));
    TZ_RETURN_IF_ERROR(AddChained(plan, costs));
    if (std::ranges::count(summing_.groupings, Grouping::By::kArg, &Grouping::by) > 0 ||
        !summing_.summed_arg.empty() || !selection_.arg_tests().empty()) {
      TZ_RETURN_IF_ERROR(plan.InterleaveRows());
    }
    return ParallelScan(plan, {}, {}, [&](ScanCursor& cursor) -> absl::Status {
      GroupSummer summer(summing_, piece_, nullptr);
      TZ_RETURN_IF_ERROR(cursor.ForEachSlice([&](const SliceRow& row, const Slice& slice) {
        return summer.Add(row, slice, costs.Of(slice), {.step = StepOf(*row.stored, slice)});
      }));
      return summer.Flush();
    });
  }

  // Adds the device work, and any other slices whose chains are wanted, and takes them out of the
  // plan.
  absl::Status AddChained(ScanPlan& plan, const SliceCosts& costs) {
    std::optional<WalkOptions> options;
    for (size_t i = 0; i < summing_.groupings.size(); ++i) {
      if (!summing_.groupings[i].follows_chain()) continue;
      if (!options) options.emplace();
      options->arg_keys[i] = summing_.groupings[i].arg_key;
    }
    const auto add = [&](const Segment& segment) -> absl::Status {
      GroupSummer summer(summing_, piece_, calls_.get());
      for (const WorkRow& row : segment.rows) {
        const stored::Track& track = *index_.track(row.track);
        const RankStep* step = steps_ && IsInWorkTable(*piece_.track(row.track))
                                   ? steps_->StepOf(row)
                                   : StepOf(track, row.slice());
        TZ_RETURN_IF_ERROR(
            summer.Add({&piece_, &track}, row.slice(), CostOf(row, costs), {&segment, &row, step}));
      }
      return summer.Flush();
    };
    TZ_RETURN_IF_ERROR(TakeWork(plan, options, add));
    if (!options) return absl::OkStatus();
    TZ_RETURN_IF_ERROR(WalkPlan(plan, *options, add));
    plan.ranges().clear();
    return absl::OkStatus();
  }

  absl::Status AddScopes(const ScanPlan& plan, const TrackPart& part) {
    GroupSummer summer(summing_, piece_, nullptr);
    TZ_RETURN_IF_ERROR(VisitScopeCosts(
        plan, part, [](const Slice&, bool) -> absl::StatusOr<uint32_t> { return 0; },
        [&](const RunSlice& scope, const Cost& cost, uint32_t) {
          const Slice& slice = scope.placed.slice;
          return summer.Add({&piece_, part.stored, scope.placed.row}, slice, cost,
                            {.step = StepOf(*part.stored, slice)});
        }));
    return summer.Flush();
  }

  const RankStep* StepOf(const stored::Track& track, const Slice& slice) const {
    return steps_ ? steps_->StepOf(static_cast<TrackNumber>(track.number()), slice.start) : nullptr;
  }

  const Selection& selection_;
  const SelectedPiece& selected_;
  const Summing& summing_;
  const QueryContext& context_;
  const Piece& piece_ = *selected_.piece;
  const Index& index_ = piece_.index->for_scans();
  std::optional<StepTable> steps_;
  std::shared_ptr<OrdinalSet> calls_;
};

}  // namespace

absl::Status SumSlices(const Selection& selection, const Summing& summing,
                       const QueryContext& context) {
  return ForPieces(selection, context, [&](const SelectedPiece& piece, const QueryContext& share) {
    return PieceSummer(selection, piece, summing, share).Sum();
  });
}

}  // namespace tracezoom
