#include "ingest/formats/xplane/plane.h"

#include "absl/strings/str_cat.h"
#include "ingest/formats/wire/event_chunks.h"
#include "ingest/formats/wire/findings.h"

namespace tracezoom {
namespace {

absl::Status ReadText(FileWindow& window, const FieldCursor& cursor, Diagnostics& diagnostics,
                      std::string& text) {
  if (cursor.is_cut()) return absl::OkStatus();
  TZ_ASSIGN_OR_RETURN(const absl::string_view bytes, window.Record(cursor.contents()));
  text = MendedText(bytes, cursor.field().begin, diagnostics);
  return absl::OkStatus();
}

// Loads the fields in `range` that have `tag`.
absl::Status LoadMap(FileWindow& window, FileRange range, WireTag tag, Diagnostics& diagnostics,
                     MetadataTable& table) {
  FieldCursor cursor(window, range, XPlane::kShape, nullptr);
  while (cursor.Next()) {
    if (cursor.tag() != tag || cursor.is_cut()) continue;
    TZ_ASSIGN_OR_RETURN(const absl::string_view bytes, window.Record(cursor.contents()));
    if (MapEntry entry; entry.Parse(bytes)) {
      TZ_RETURN_IF_ERROR(table.Add(entry.key, entry.value));
    } else {
      diagnostics.Add(kDamagedBytes, cursor.field().begin);
    }
  }
  TZ_RETURN_IF_ERROR(cursor.status());
  return table.Seal();
}

}  // namespace

absl::Status Plane::Load(FileWindow& window, FileRange message, Diagnostics& diagnostics) {
  FileRange event_entries;
  FileRange stat_entries;
  FieldCursor cursor(window, message, XPlane::kShape, &diagnostics);
  while (cursor.Next()) {
    const WireTag tag = cursor.tag();
    if (tag == XPlane::kId) id = static_cast<int64_t>(cursor.number());
    if (tag == XPlane::kName) TZ_RETURN_IF_ERROR(ReadText(window, cursor, diagnostics, name));
    if (tag == XPlane::kLine) lines.Include(cursor.field());
    if (tag == XPlane::kEventMetadata) event_entries.Include(cursor.field());
    if (tag == XPlane::kStatMetadata) stat_entries.Include(cursor.field());
    if (tag == XPlane::kStat) stats.Include(cursor.field());
  }
  TZ_RETURN_IF_ERROR(cursor.status());
  if (name.empty()) name = absl::StrCat("plane ", id);
  kind = KindOfPlane(name);
  if (lines.empty()) event_entries = {};
  TZ_RETURN_IF_ERROR(
      LoadMap(window, event_entries, XPlane::kEventMetadata, diagnostics, event_metadata));
  return LoadMap(window, stat_entries, XPlane::kStatMetadata, diagnostics, stat_metadata);
}

ProcessDescription Plane::Describe() const {
  return {.key = name, .sort_index = kind == PlaneKind::kHost ? 1 : 0, .source_id = id};
}

absl::StatusOr<PlaneOutline> OutlinePlane(FileWindow& window, FileRange message) {
  PlaneOutline outline;
  Diagnostics counted_later;
  FieldCursor cursor(window, message, XPlane::kShape, nullptr);
  while ((outline.name.empty() || !outline.has_lines) && cursor.Next()) {
    outline.has_lines |= cursor.tag() == XPlane::kLine;
    if (cursor.tag() == XPlane::kName) {
      TZ_RETURN_IF_ERROR(ReadText(window, cursor, counted_later, outline.name));
    }
  }
  TZ_RETURN_IF_ERROR(cursor.status());
  return outline;
}

absl::StatusOr<Line> SurveyLine(FileWindow& window, FileRange message, const Plane& plane,
                                int64_t position, size_t chunk_bytes, Diagnostics& diagnostics,
                                std::span<const FileRange> guesses) {
  Line line;
  int64_t id = 0;
  int64_t display_id = 0;
  std::string name;
  std::string display_name;
  FieldCursor cursor(window, message, XLine::kShape, &diagnostics);
  while (cursor.Next()) {
    const WireTag tag = cursor.tag();
    const auto number = static_cast<int64_t>(cursor.number());
    if (tag == XLine::kId) id = number;
    if (tag == XLine::kDisplayId) display_id = number;
    if (tag == XLine::kTimestampNs) line.timestamp_ns = number;
    if (tag == XLine::kName || tag == XLine::kDisplayName) {
      TZ_RETURN_IF_ERROR(
          ReadText(window, cursor, diagnostics, tag == XLine::kName ? name : display_name));
    }
    if (tag == XLine::kEvent) {
      TZ_RETURN_IF_ERROR(CollectEvents(cursor, chunk_bytes, guesses, line.event_runs));
    }
  }
  TZ_RETURN_IF_ERROR(cursor.status());

  if (display_id != 0) id = display_id;
  if (display_name.empty()) display_name = name;
  line.holds_counters = name == "_counters_";
  line.track = {.process = plane.name, .key = absl::StrCat(id), .source_id = id};
  if (!display_name.empty()) line.track.name = display_name;
  if (plane.kind == PlaneKind::kHost) {
    line.track.sort_index = position;  // Thread ids are arbitrary.
  } else {
    line.role = RoleOfLine(RoleOfProcess(plane.name), display_name);
    line.track.sort_index = static_cast<uint32_t>(id);
  }
  ClassifyTrack(plane.kind, line.role, line.track);
  return line;
}

}  // namespace tracezoom
