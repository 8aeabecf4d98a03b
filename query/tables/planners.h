// A function for each table. Each does what PlanTable() promises, but may give more rows than the
// request's limit.

#ifndef TRACEZOOM_QUERY_TABLES_PLANNERS_H_
#define TRACEZOOM_QUERY_TABLES_PLANNERS_H_

#include "query/tables/table.h"

namespace tracezoom {

// What a writer of a table holds: a batch by column, with room to grow, and again as it is sent.
inline constexpr size_t kTableWriterBytes = size_t{4} << 20;

absl::StatusOr<Table> PlanSlices(const Run&, const TableRequest&, const QueryContext&);
absl::StatusOr<Table> PlanCounters(const Run&, const TableRequest&, const QueryContext&);
absl::StatusOr<Table> PlanFlows(const Run&, const TableRequest&, const QueryContext&);
absl::StatusOr<Table> PlanTracks(const Run&, const TableRequest&, const QueryContext&);
absl::StatusOr<Table> PlanSteps(const Run&, const TableRequest&, const QueryContext&);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_TABLES_PLANNERS_H_
