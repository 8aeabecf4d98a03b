#include "query/tables/table.h"

#include "query/tables/planners.h"

namespace tracezoom {
namespace {

absl::StatusOr<Table> PlanWholeTable(const Run& run, const TableRequest& request,
                                     const QueryContext& context) {
  constexpr std::array kPlanners{PlanSlices, PlanCounters, PlanFlows, PlanTracks, PlanSteps};
  static_assert(kPlanners.size() == NamesOf(TableName{}).size());
  if (!request.args.empty() && request.table != TableName::kSlices) {
    return absl::InvalidArgumentError("args: only the table slices has arguments");
  }
  return kPlanners[static_cast<size_t>(request.table)](run, request, context);
}

}  // namespace

absl::StatusOr<Table> PlanTable(const Run& run, const TableRequest& request,
                                const QueryContext& context) {
  TZ_ASSIGN_OR_RETURN(Table table, PlanWholeTable(run, request, context));
  if (request.limit != UINT64_MAX) table.for_each_share = nullptr;
  table.for_each_row = [read = std::move(table.for_each_row),
                        limit = request.limit](RowVisitor visit) -> absl::Status {
    if (limit == 0) return absl::OkStatus();
    uint64_t rows = 0;
    const absl::Status status = read([&](std::span<const Cell> cells) -> absl::Status {
      TZ_RETURN_IF_ERROR(visit(cells));
      return ++rows < limit ? absl::OkStatus() : absl::CancelledError();
    });
    return rows == limit ? absl::OkStatus() : status;
  };
  return table;
}

}  // namespace tracezoom
