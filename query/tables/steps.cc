// The table of steps is the answer of the query `steps`, with all its pages.

#include "query/analysis/steps.h"

#include "query/tables/columns.h"
#include "query/tables/planners.h"

namespace tracezoom {
namespace {

struct StepFacts {
  const api::Step& step;
  const api::HostStep& host;
  std::string host_name = ToValidUtf8(host.host());
};

Cell CellIf(bool is_set, Picos time) { return is_set ? Cell(time) : Cell(); }

std::span<const TableColumn<StepFacts>> StepColumns() {
  using enum ColumnType;
  using Row = const StepFacts&;
  static constexpr TableColumn<StepFacts> kColumns[] = {
      {"name", kString, [](Row r) { return Cell(r.step.name()); }},
      {"host", kString, [](Row r) { return Cell(r.host_name); }},
      {"start_ps", kInt64, [](Row r) { return Cell(r.host.start_ps()); }},
      {"dur_ps", kInt64, [](Row r) { return Cell(r.host.dur_ps()); }},
      {"compute_ps", kInt64,
       [](Row r) { return CellIf(r.host.has_compute_ps(), r.host.compute_ps()); }},
      {"exposed_communication_ps", kInt64,
       [](Row r) {
         return CellIf(r.host.has_exposed_communication_ps(), r.host.exposed_communication_ps());
       }},
      {"idle_ps", kInt64, [](Row r) { return CellIf(r.host.has_idle_ps(), r.host.idle_ps()); }},
      {"hidden_communication_ps", kInt64,
       [](Row r) {
         return CellIf(r.host.has_hidden_communication_ps(), r.host.hidden_communication_ps());
       }},
      {"exposed_copy_ps", kInt64,
       [](Row r) { return CellIf(r.host.has_exposed_copy_ps(), r.host.exposed_copy_ps()); }},
      {"is_straggler", kBool, [](Row r) { return Cell(r.host.is_straggler()); }},
  };
  return kColumns;
}

class StepPages {
 public:
  StepPages(const Run& run, ChosenColumns<StepFacts> columns, TextPattern name,
            StepsRequest request, QueryContext context)
      : run_(run),
        columns_(std::move(columns)),
        name_(std::move(name)),
        request_(std::move(request)),
        context_(std::move(context)) {
    context_.reserve = [reserve = std::move(context_.reserve)](size_t bytes) {
      return reserve(kTableWriterBytes + bytes);
    };
  }

  absl::Status Load(uint64_t offset) {
    page_ = {};
    request_.page.offset = offset;
    TZ_ASSIGN_OR_RETURN(page_, QueryStepsLazily(run_, request_, context_));
    return absl::OkStatus();
  }

  // From the page that is loaded to the last.
  absl::Status Read(RowVisitor visit) {
    while (true) {
      for (uint64_t row = 0; row < page_.row_count; ++row) {
        api::Steps part;
        TZ_RETURN_IF_ERROR(page_.add_row(row, part));
        TZ_RETURN_IF_ERROR(VisitStep(part.steps(0), visit));
      }
      if (!page_.head.has_next_offset()) return absl::OkStatus();
      TZ_RETURN_IF_ERROR(Load(page_.head.next_offset()));
    }
  }

 private:
  absl::Status VisitStep(const api::Step& step, RowVisitor visit) {
    if (!name_.Matches(step.name())) return absl::OkStatus();
    for (const api::HostStep& host : step.hosts()) {
      const StepFacts facts{step, host};
      TZ_RETURN_IF_ERROR(visit(columns_.CellsOf(facts)));
    }
    return absl::OkStatus();
  }

  const Run& run_;
  ChosenColumns<StepFacts> columns_;
  const TextPattern name_;
  StepsRequest request_;
  QueryContext context_;
  LazyTable<api::Steps> page_;
};

}  // namespace

absl::StatusOr<Table> PlanSteps(const Run& run, const TableRequest& request,
                                const QueryContext& context) {
  const SliceFilter& filter = request.filter;
  TZ_ASSIGN_OR_RETURN(const auto columns,
                      ChosenColumns<StepFacts>::Choose(StepColumns(), request.columns));
  TZ_ASSIGN_OR_RETURN(const TextPattern name,
                      TextPattern::Make(filter.text, filter.match, filter.ignore_case));
  // A step's times follow from its work, so that is read whatever the columns.
  const StepsRequest steps{
      .scope = filter.scope, .step = request.step, .page = {.limit = Page::kMaxLimit}};
  const auto pages = std::make_shared<StepPages>(run, columns, name, steps, context);
  if (request.limit > 0) TZ_RETURN_IF_ERROR(pages->Load(0));
  return Table{columns.fields(), [pages](RowVisitor visit) { return pages->Read(visit); }};
}

}  // namespace tracezoom
