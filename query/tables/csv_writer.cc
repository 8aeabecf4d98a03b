#include "query/tables/csv_writer.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "index/base/text.h"

namespace tracezoom {
namespace {

struct CsvCellWriter {
  void operator()(std::monostate) const {}
  void operator()(int64_t number) const { csv.Number(number); }
  void operator()(double number) const { csv.Number(number); }
  void operator()(absl::string_view text) const { csv.Raw(CsvTextCell(text)); }
  void operator()(bool flag) const { csv.Raw(flag ? "true" : "false"); }

  JsonWriter& csv;
};

// The name of an argument's column is a trace's text.
std::string HeadingCell(const std::string& name) {
  const bool is_plain =
      std::ranges::all_of(name, [](char c) { return absl::ascii_isalpha(c) || c == '_'; });
  return is_plain ? name : CsvTextCell(name);
}

}  // namespace

// Quotes alone do not keep a cell from being evaluated. Text that begins with an apostrophe gets
// another, so that a program can always take the first one off.
std::string CsvTextCell(absl::string_view text) {
  const auto first = static_cast<unsigned char>(text.empty() ? 'a' : text.front());
  const bool needs_mark = first <= ' ' || absl::ascii_isdigit(first) ||
                          absl::StrContains("=+-@.'", static_cast<char>(first));
  return absl::StrCat(needs_mark ? "\"'" : "\"",
                      absl::StrReplaceAll(ToValidUtf8(text), {{"\"", "\"\""}}), "\"");
}

absl::Status WriteCsv(const Table& table, const Output& output) {
  JsonWriter csv;
  for (const TableField& field : table.fields) {
    csv.Raw(&field == table.fields.data() ? "" : ",").Raw(HeadingCell(field.name));
  }
  csv.Raw("\r\n");
  TZ_RETURN_IF_ERROR(table.for_each_row([&](std::span<const Cell> cells) {
    for (const Cell& cell : cells) {
      csv.Raw(&cell == cells.data() ? "" : ",");
      std::visit(CsvCellWriter{csv}, cell);
    }
    return csv.Raw("\r\n").FlushIfLarge(output);
  }));
  return csv.Flush(output);
}

}  // namespace tracezoom
