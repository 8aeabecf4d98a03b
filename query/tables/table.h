// A run as tables, for tools that have a query language of their own. docs/tables.md lists the
// columns.

#ifndef TRACEZOOM_QUERY_TABLES_TABLE_H_
#define TRACEZOOM_QUERY_TABLES_TABLE_H_

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "query/scan/selection.h"

namespace tracezoom {

// Named as in Arrow.
enum class ColumnType { kInt64, kDouble, kString, kBool };
constexpr auto NamesOf(ColumnType) { return std::array{"int64", "double", "string", "bool"}; }

// Null, or a value of its column's type. Text is valid UTF-8.
using Cell = std::variant<std::monostate, int64_t, double, absl::string_view, bool>;

struct TableField {
  std::string name;
  ColumnType type;
  bool is_dictionary = false;  // Text that Arrow is to give as a dictionary and codes.
};

// Is given a cell for each field. They are valid during the call.
using RowVisitor = absl::FunctionRef<absl::Status(std::span<const Cell>)>;

// Visits some of a table's rows.
using RowShare = absl::FunctionRef<absl::Status(RowVisitor)>;
using ShareVisitor = absl::FunctionRef<absl::Status(RowShare)>;

// A table whose rows are yet to be read. It must not outlive its run or its query's context.
struct Table {
  std::vector<TableField> fields;
  // Ends at the visitor's first error, and gives that.
  std::function<absl::Status(RowVisitor)> for_each_row;
  // May be null. Gives the same rows in shares, on several threads at once, and in no order but
  // that of their hosts.
  std::function<absl::Status(ShareVisitor)> for_each_share;
};

enum class TableName { kSlices, kCounters, kFlows, kTracks, kSteps };
constexpr auto NamesOf(TableName) {
  return std::array{"slices", "counters", "flows", "tracks", "steps"};
}

struct TableRequest {
  TableName table = TableName::kSlices;
  // For flows, it chooses the slices that they leave. Counters, tracks and steps heed only its
  // scope and its text.
  SliceFilter filter;
  std::vector<std::string> columns;  // By default all. Text may be NAME::dictionary.
  std::vector<std::string> args;     // For slices. See ArgField.
  std::string step;                  // See ListSteps().
  uint64_t limit = UINT64_MAX;
};

// Finds any fault in the request before a row is read, and reserves the memory that reading and
// writing the table need. That does not grow with the number of its rows.
absl::StatusOr<Table> PlanTable(const Run& run, const TableRequest& request,
                                const QueryContext& context);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_TABLES_TABLE_H_
