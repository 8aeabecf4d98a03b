#include "absl/strings/match.h"
#include "query/analysis/choice.h"
#include "query/analysis/launcher.h"
#include "query/analysis/work_steps.h"
#include "query/engine/json_writer.h"
#include "query/tables/arg_fields.h"
#include "query/tables/columns.h"
#include "query/tables/parent_finder.h"
#include "query/tables/planners.h"
#include "query/tables/track_scan.h"

namespace tracezoom {
namespace {

struct SliceFacts {
  const Piece& piece;
  const Track& track;
  TrackNames names{track};
  const SliceBatch* batch = nullptr;
  size_t place = 0;  // In the batch.

  // Each is found only if its column is chosen.
  Cell parent_id;
  Cell step;
  Cell launcher;
  Cell args;

  const Slice& slice() const { return batch->slices[place]; }
};

std::span<const TableColumn<SliceFacts>> SliceColumns() {
  using enum ColumnType;
  using Row = const SliceFacts&;
  static constexpr TableColumn<SliceFacts> kColumns[] = {
      {"id", kInt64, [](Row r) { return IntCell(r.piece.IdOf(r.slice().ordinal)); }},
      {"parent_id", kInt64, [](Row r) { return r.parent_id; }},
      {"host", kString, [](Row r) { return Cell(r.names.host); }},
      {"process", kString, [](Row r) { return Cell(r.names.process); }},
      {"track", kString, [](Row r) { return Cell(r.track.name()); }},
      {"track_id", kInt64, [](Row r) { return IntCell(r.track.id); }},
      {"kind", kString,
       [](Row r) { return Cell(absl::string_view(NameOf(r.batch->kinds[r.place]))); }},
      {"name", kString, [](Row r) { return Cell(r.batch->labels[r.place].name); }},
      {"category", kString, [](Row r) { return Cell(r.batch->labels[r.place].category); }},
      {"start_ps", kInt64, [](Row r) { return Cell(r.piece.host->ToRunTime(r.slice().start)); }},
      {"end_ps", kInt64, [](Row r) { return Cell(r.piece.host->ToRunTime(r.slice().end())); }},
      {"dur_ps", kInt64, [](Row r) { return Cell(r.slice().duration); }},
      {"self_ps", kInt64, [](Row r) { return Cell(r.slice().self); }},
      {"row", kInt64, [](Row r) { return IntCell(r.batch->row(r.place).number); }},
      {"step", kString, [](Row r) { return r.step; }},
      {"launcher", kString, [](Row r) { return r.launcher; }},
      {"args", kString, [](Row r) { return r.args; }},
  };
  return kColumns;
}

// SQL does not tell capitals from small letters.
std::string ColumnNameOf(const ArgField& arg) {
  const bool is_taken = std::ranges::any_of(SliceColumns(), [&](const auto& column) {
    return absl::EqualsIgnoreCase(column.name, arg.key);
  });
  return is_taken ? "args." + arg.key : arg.key;
}

struct SlicePlan {
  Selection selection;
  ChosenColumns<SliceFacts> columns;
  std::vector<ArgField> args;
  std::optional<WorkSteps> steps;  // If their column is to be read.

  ScanColumns scanned() const {
    ScanColumns scanned{.labels = columns.Has("name") || columns.Has("category"),
                        .kinds = columns.Has("kind") || columns.Has("launcher")};
    for (const ArgField& arg : args) scanned.args.push_back(arg.key);
    return scanned;
  }
};

// Makes the rows of one part of a track.
class SliceRowMaker {
 public:
  SliceRowMaker(SlicePlan& plan, const TrackPart& part, const QueryContext& context)
      : plan_(plan), facts_{*part.piece, SliceRow{part.piece, part.stored}.track()} {
    if (plan.columns.Has("parent_id")) {
      const Window window = plan.selection.window().ForHost(*part.piece->host);
      parents_ = ParentFinder::Make(part, window, context);
    }
    if (plan.columns.Has("launcher")) launcher_labels_.emplace(part.piece->index->for_scans());
    if (plan.columns.Has("args")) args_reader_.emplace(part.piece->index->for_scans());
  }

  absl::Status VisitRow(const SliceBatch& batch, size_t place, RowVisitor visit) {
    facts_.batch = &batch;
    facts_.place = place;
    if (parents_) TZ_RETURN_IF_ERROR(FindParent());
    if (plan_.steps) TZ_RETURN_IF_ERROR(NameStep());
    if (launcher_labels_) TZ_RETURN_IF_ERROR(NameLauncher());
    if (args_reader_) TZ_RETURN_IF_ERROR(ReadArgs());
    std::vector<Cell>& cells = plan_.columns.CellsOf(facts_);
    for (size_t i = 0; i < plan_.args.size(); ++i) {
      TZ_ASSIGN_OR_RETURN(cells.emplace_back(),
                          plan_.args[i].CellOf(batch.args[i][place], arg_texts_[i]));
    }
    return visit(cells);
  }

 private:
  absl::Status FindParent() {
    TZ_ASSIGN_OR_RETURN(const std::optional<Ordinal> parent,
                        parents_->ParentOf(facts_.batch->row(facts_.place).number, facts_.slice()));
    facts_.parent_id = parent ? IntCell(facts_.piece.IdOf(*parent)) : Cell();
    return absl::OkStatus();
  }

  absl::Status NameStep() {
    const HostStep* step = plan_.steps->StepOf(facts_.track, facts_.slice());
    if (step != nullptr && step != named_step_) {
      TZ_ASSIGN_OR_RETURN(step_name_, step->ReadName());
      named_step_ = step;
    }
    facts_.step = step != nullptr ? Cell(step_name_) : Cell();
    return absl::OkStatus();
  }

  absl::Status NameLauncher() {
    facts_.launcher = Cell();
    if (facts_.batch->kinds[facts_.place] != SliceKind::kDevice) return absl::OkStatus();
    TZ_ASSIGN_OR_RETURN(const std::optional<RunSlice> launcher,
                        FindLauncher(facts_.batch->Locate(facts_.place)));
    if (!launcher) return absl::OkStatus();
    TZ_ASSIGN_OR_RETURN(const LabelText label,
                        launcher_labels_->Read(launcher->placed.slice.label));
    facts_.launcher = label.name;
    return absl::OkStatus();
  }

  absl::Status ReadArgs() {
    TZ_RETURN_IF_ERROR(args_reader_->Read(facts_.slice(), args_));
    json_.Clear();
    facts_.args = json_.Args(args_).view();
    return absl::OkStatus();
  }

  SlicePlan& plan_;
  SliceFacts facts_;
  std::unique_ptr<ParentFinder> parents_;
  const HostStep* named_step_ = nullptr;
  std::string step_name_;
  std::optional<LabelReader> launcher_labels_;
  std::optional<ArgsReader> args_reader_;
  std::vector<Arg> args_;
  JsonWriter json_;
  std::vector<std::string> arg_texts_{plan_.args.size()};
};

absl::Status ReadSlices(SlicePlan& plan, const QueryContext& context, RowVisitor visit) {
  const auto read_track = [&](const TrackPart& part, ScanCursor& cursor) -> absl::Status {
    SliceRowMaker rows(plan, part, context);
    while (cursor.Next()) {
      for (size_t i = 0; i < cursor.batch().size(); ++i) {
        TZ_RETURN_IF_ERROR(rows.VisitRow(cursor.batch(), i, visit));
      }
    }
    return absl::OkStatus();
  };
  return ScanByTrack(plan.selection, plan.scanned(), context, read_track);
}

}  // namespace

absl::StatusOr<Table> PlanSlices(const Run& run, const TableRequest& request,
                                 const QueryContext& context) {
  const auto plan = std::make_shared<SlicePlan>();
  TZ_ASSIGN_OR_RETURN(plan->columns,
                      ChosenColumns<SliceFacts>::Choose(SliceColumns(), request.columns));
  TZ_ASSIGN_OR_RETURN(plan->selection, Selection::Make(run, request.filter));
  TZ_ASSIGN_OR_RETURN(plan->args, ResolveArgFields(request.args, plan->selection, context));
  if (plan->columns.Has("step") && request.limit > 0) {
    TZ_ASSIGN_OR_RETURN(plan->steps,
                        WorkSteps::Make(run, request.filter.scope, request.step, context));
  }
  const size_t step_bytes = plan->steps ? plan->steps->bytes() : 0;
  const size_t scan_bytes =
      ScanByTrackBytes(plan->selection, plan->scanned(), context,
                       plan->columns.Has("parent_id") ? ParentFinder::MemoryBytes : nullptr);
  TZ_RETURN_IF_ERROR(context.reserve(kTableWriterBytes + step_bytes + scan_bytes));

  std::vector<TableField> fields = plan->columns.fields();
  for (const ArgField& arg : plan->args) fields.push_back({ColumnNameOf(arg), arg.type});
  return Table{std::move(fields),
               [plan, &context](RowVisitor visit) { return ReadSlices(*plan, context, visit); }};
}

}  // namespace tracezoom
