// The methods that write out many events.

#include "query/analysis/choice.h"
#include "query/engine/while_wanted.h"
#include "query/export/export.h"
#include "query/service/http_terms.h"
#include "query/service/methods/conversions.h"
#include "query/service/methods/functions.h"
#include "query/tables/arrow_writer.h"
#include "query/tables/csv_writer.h"

namespace tracezoom {
namespace {

absl::StatusOr<Reply> TableReply(const TableRequest& request, bool as_csv,
                                 const MethodContext& context) {
  TZ_ASSIGN_OR_RETURN(Table table, PlanTable(context.run(), request, context.query));
  const auto write = [table = std::make_shared<const Table>(std::move(table)), as_csv,
                      &query = context.query](const Output& output) {
    const Output while_wanted = WhileWanted(query, output);
    return as_csv ? WriteCsv(*table, while_wanted) : WriteArrow(*table, while_wanted);
  };
  return Reply{.write_bytes = write, .content_type = std::string(as_csv ? kCsvType : kArrowType)};
}

// Refuses what `table` would pass over in silence.
absl::Status CheckFilterApplies(api::Filter filter, TableName table) {
  if (table == TableName::kSlices || table == TableName::kFlows) return absl::OkStatus();
  filter.clear_q();
  filter.clear_match();
  filter.clear_ignore_case();
  filter.clear_scope();
  if (filter.ByteSizeLong() == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the table ", NameOf(table), " can be filtered only by name, window, host and track"));
}

}  // namespace

absl::StatusOr<Reply> Respond(const api::DumpRequest& request, const MethodContext& context) {
  TableRequest table{.columns = {request.columns().begin(), request.columns().end()},
                     .args = {request.args().begin(), request.args().end()},
                     .step = request.step()};
  if (request.has_limit()) table.limit = request.limit();
  TZ_RETURN_IF_ERROR(ParseChoice(request.table(), table.table));
  TZ_RETURN_IF_ERROR(CheckFilterApplies(request.filter(), table.table));
  TZ_ASSIGN_OR_RETURN(table.filter, ToFilter(request.filter()));
  return TableReply(table, request.format() == "csv", context);
}

absl::StatusOr<Reply> Respond(const api::ExportRequest& request, const MethodContext& context) {
  TZ_ASSIGN_OR_RETURN(const Scope scope, ToScope(request.scope()));
  if (request.format() == "csv") {
    TableRequest slices{.filter = {.scope = scope}};
    if (!request.derived() && scope.tracks.empty()) {
      using enum SliceKind;
      slices.filter.kinds = {kHost, kDevice, kAnnotation, kAsync};
    }
    return TableReply(slices, /*as_csv=*/true, context);
  }
  TZ_ASSIGN_OR_RETURN(TraceExport plan,
                      TraceExport::Plan(context.run(), scope, request.derived(), context.query));
  return Reply{
      .write_bytes = [plan = std::move(plan)](const Output& output) { return plan.Write(output); }};
}

}  // namespace tracezoom
