#include "query/service/csv.h"

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "proto/api.pb.h"
#include "query/engine/api_json.h"
#include "query/tables/csv_writer.h"

namespace tracezoom {
namespace {

constexpr char kNumberMark[] = "_is_number";

// A row for each list of the table, outermost first. An inner one is null if its list is empty.
using Line = std::vector<const ProtoMessage*>;

struct Column {
  std::string heading;
  size_t depth;                         // In a Line.
  std::vector<const ProtoField*> path;  // From that row to the value.

  // The message that holds the value, or null if the line has none.
  const ProtoMessage* HolderIn(const Line& line) const {
    const ProtoMessage* holder = line[depth];
    for (const ProtoField* step : path) {
      if (holder == nullptr) break;
      const google::protobuf::Reflection& reflection = *holder->GetReflection();
      if (step->has_presence() && !reflection.HasField(*holder, step)) return nullptr;
      if (step != path.back()) holder = &reflection.GetMessage(*holder, step);
    }
    return holder;
  }

  std::string CellIn(const Line& line) const {
    const ProtoMessage* holder = HolderIn(line);
    if (holder == nullptr) return "";
    const ProtoField& field = *path.back();
    if (field.cpp_type() != ProtoField::CPPTYPE_STRING || IsTimeField(field)) {
      return absl::StrReplaceAll(ApiJsonValue(*holder, field), {{"\"", ""}});
    }
    const google::protobuf::Reflection& reflection = *holder->GetReflection();
    std::string text = reflection.GetString(*holder, &field);
    const ProtoField* mark =
        holder->GetDescriptor()->FindFieldByName(absl::StrCat(field.name(), kNumberMark));
    // The reply may have come from another server, so neither claim is taken on trust.
    const bool is_number = mark != nullptr && reflection.GetBool(*holder, mark) &&
                           ParseDecimalTime(text, 1).has_value();
    return is_number || std::ranges::count(WordsOf(field), text) > 0 ? text : CsvTextCell(text);
  }
};

void AddColumns(const ProtoType& type, const Column& outer, std::vector<Column>& columns) {
  for (int i = 0; i < type.field_count(); ++i) {
    const ProtoField& field = *type.field(i);
    if (field.is_repeated() || absl::EndsWith(field.name(), kNumberMark)) continue;
    Column column = outer;
    column.path.push_back(&field);
    if (!IsInlinedField(field)) column.heading += ApiName(field);
    if (field.message_type() == nullptr) {
      columns.push_back(std::move(column));
      continue;
    }
    if (!IsInlinedField(field)) column.heading += ".";
    AddColumns(*field.message_type(), column, columns);
  }
}

// Gives the lines that start with `line` and go on through the rest of `lists`.
absl::Status ForEachLine(std::span<const ProtoField* const> lists, Line line,
                         absl::FunctionRef<absl::Status(const Line&)> visit) {
  if (line.size() == lists.size()) return visit(line);
  const ProtoMessage& outer = *line.back();
  const ProtoField* list = lists[line.size()];
  const int size = outer.GetReflection()->FieldSize(outer, list);
  if (size == 0) {
    line.resize(lists.size());
    return visit(line);
  }
  line.push_back(nullptr);
  for (int i = 0; i < size; ++i) {
    line.back() = &outer.GetReflection()->GetRepeatedMessage(outer, list, i);
    TZ_RETURN_IF_ERROR(ForEachLine(lists, line, visit));
  }
  return absl::OkStatus();
}

std::vector<Column> ColumnsOf(const Reply& reply, std::span<const ProtoField* const> lists) {
  std::vector<Column> columns;
  for (size_t depth = 0; depth < lists.size(); ++depth) {
    const ProtoType& row = *lists[depth]->message_type();
    const bool is_outer = depth + 1 < lists.size();
    AddColumns(row, {is_outer ? absl::AsciiStrToLower(row.name()) + "." : "", depth}, columns);
  }
  const Reply first_rows{.message = reply.message};
  std::erase_if(columns, [&](const Column& column) {
    if (!column.path.front()->has_presence() || IsInlinedField(*column.path.front())) return false;
    // The search ends at the first line that has it.
    const auto find = [&](const Line& line) {
      return column.HolderIn(line) == nullptr ? absl::OkStatus() : absl::CancelledError();
    };
    return first_rows
        .ForEachRow([&](const ProtoMessage& row) { return ForEachLine(lists, {&row}, find); })
        .ok();
  });
  return columns;
}

// A viewport is held by column. Its lines are its items, and then its counters' buckets.
absl::Status WriteViewportCsv(const api::Viewport& viewport, const Output& output) {
  JsonWriter csv;
  csv.Raw("track,row,start_ns,dur_ns,count,busy_ns,name,id,min,max,last\r\n");
  for (const api::Row& row : viewport.rows()) {
    for (int i = 0; i < row.id_size(); ++i) {
      csv.Number(row.track()).Raw(",").Raw(row.collapsed() ? "" : absl::StrCat(row.row())).Raw(",");
      csv.Time(row.start_ps(i), kNanosecond).Raw(",").Time(row.dur_ps(i), kNanosecond).Raw(",");
      csv.Number(row.count(i)).Raw(",").Time(row.busy_ps(i), kNanosecond).Raw(",");
      csv.Raw(CsvTextCell(viewport.names(static_cast<int>(row.name(i)))))
          .Raw(",")
          .Number(row.id(i));
      TZ_RETURN_IF_ERROR(csv.Raw(",,,\r\n").FlushIfLarge(output));
    }
  }
  for (const api::Counter& counter : viewport.counters()) {
    for (int i = 0; i < counter.count_size(); ++i) {
      csv.Number(counter.track()).Raw(",,").Time(counter.start_ps(i), kNanosecond).Raw(",,");
      csv.Number(counter.count(i)).Raw(",,,,").Number(counter.min(i)).Raw(",");
      csv.Number(counter.max(i)).Raw(",").Number(counter.last(i));
      TZ_RETURN_IF_ERROR(csv.Raw("\r\n").FlushIfLarge(output));
    }
  }
  return csv.Flush(output);
}

}  // namespace

absl::Status WriteCsv(const Reply& reply, const Output& output) {
  if (reply.message->GetDescriptor() == api::Viewport::descriptor()) {
    return WriteViewportCsv(static_cast<const api::Viewport&>(*reply.message), output);
  }
  const std::vector<const ProtoField*> lists = TableOf(*reply.message->GetDescriptor());
  const std::vector<Column> columns = ColumnsOf(reply, lists);
  JsonWriter csv;
  const auto write_line = [&](const auto& cell_of) {
    for (const Column& column : columns)
      csv.Raw(&column == columns.data() ? "" : ",").Raw(cell_of(column));
    return csv.Raw("\r\n").FlushIfLarge(output);
  };
  TZ_RETURN_IF_ERROR(write_line([](const Column& column) { return column.heading; }));
  TZ_RETURN_IF_ERROR(reply.ForEachRow([&](const ProtoMessage& row) {
    return ForEachLine(lists, {&row}, [&](const Line& line) {
      return write_line([&](const Column& column) { return column.CellIn(line); });
    });
  }));
  return csv.Flush(output);
}

}  // namespace tracezoom
