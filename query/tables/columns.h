// How a table's columns are declared and chosen. `Row` is whatever the table knows of one row.

#ifndef TRACEZOOM_QUERY_TABLES_COLUMNS_H_
#define TRACEZOOM_QUERY_TABLES_COLUMNS_H_

#include <algorithm>
#include <optional>

#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "index/base/text.h"
#include "query/tables/table.h"

namespace tracezoom {

template <typename Row>
struct TableColumn {
  const char* name;
  ColumnType type;
  Cell (*read)(const Row&);
};

// Ids and counts are signed too, since Spark and BigQuery have no unsigned integers.
template <typename Number>
Cell IntCell(Number number) {
  return static_cast<int64_t>(number);
}

// The names that the rows of one track repeat.
struct TrackNames {
  explicit TrackNames(const Track& track)
      : host(ToValidUtf8(track.host->name)), process(track.process_name()) {}

  std::string host;
  std::string process;
};

// Some of a table's columns. Not thread-safe.
template <typename Row>
class ChosenColumns {
 public:
  // Those with these names, in that order. No names stand for all.
  static absl::StatusOr<ChosenColumns> Choose(std::span<const TableColumn<Row>> all,
                                              const std::vector<std::string>& names) {
    ChosenColumns chosen;
    if (names.empty()) {
      for (const TableColumn<Row>& column : all) chosen.Add(column, /*is_dictionary=*/false);
    }
    for (absl::string_view name : names) {
      const bool is_dictionary = absl::ConsumeSuffix(&name, "::dictionary");
      const auto column = std::ranges::find(all, name, &TableColumn<Row>::name);
      if (column == all.end()) return Unknown(all, name);
      if (chosen.Has(name)) {
        return absl::InvalidArgumentError(absl::StrCat("columns: \"", name, "\" is given twice"));
      }
      if (is_dictionary && column->type != ColumnType::kString) {
        return absl::InvalidArgumentError(absl::StrCat("columns: \"", name, "\" is no text"));
      }
      chosen.Add(*column, is_dictionary);
    }
    return chosen;
  }

  bool Has(absl::string_view name) const {
    return std::ranges::count(columns_, name, &TableColumn<Row>::name) > 0;
  }

  const std::vector<TableField>& fields() const { return fields_; }

  // Valid until the next call, and while `row` is. The caller may add cells.
  std::vector<Cell>& CellsOf(const Row& row) {
    cells_.resize(columns_.size());
    for (size_t i = 0; i < columns_.size(); ++i) cells_[i] = columns_[i].read(row);
    return cells_;
  }

 private:
  void Add(const TableColumn<Row>& column, bool is_dictionary) {
    columns_.push_back(column);
    fields_.push_back({column.name, column.type, is_dictionary});
  }

  static absl::Status Unknown(std::span<const TableColumn<Row>> all, absl::string_view name) {
    const auto add_name = [](std::string* list, const auto& column) { *list += column.name; };
    return absl::InvalidArgumentError(
        absl::StrCat("columns: \"", name, "\" is none of ", absl::StrJoin(all, ", ", add_name)));
  }

  std::vector<TableColumn<Row>> columns_;
  std::vector<TableField> fields_;
  std::vector<Cell> cells_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_TABLES_COLUMNS_H_
