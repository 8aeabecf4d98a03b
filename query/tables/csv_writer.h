#ifndef TRACEZOOM_QUERY_TABLES_CSV_WRITER_H_
#define TRACEZOOM_QUERY_TABLES_CSV_WRITER_H_

#include "query/engine/json_writer.h"
#include "query/tables/table.h"

namespace tracezoom {

// Text in quotes, with an apostrophe before any that a spreadsheet could take for a formula or a
// number.
std::string CsvTextCell(absl::string_view text);

// A line of headings, and a line for each row. A null is an empty cell without quotes.
absl::Status WriteCsv(const Table& table, const Output& output);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_TABLES_CSV_WRITER_H_
