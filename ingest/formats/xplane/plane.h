// What must be known of a plane and a line before their events can be read. Writers put much of it
// after the events.

#ifndef TRACEZOOM_INGEST_FORMATS_XPLANE_PLANE_H_
#define TRACEZOOM_INGEST_FORMATS_XPLANE_PLANE_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ingest/formats/reader/read_context.h"
#include "ingest/formats/xplane/large_types.h"
#include "ingest/formats/xplane/metadata_table.h"
#include "ingest/formats/xplane/schema.h"

namespace tracezoom {

struct Plane {
  explicit Plane(const ReadContext& context)
      : event_metadata(context.memory_bytes / 4, context.scratch_folder),
        stat_metadata(context.memory_bytes / 8, context.scratch_folder),
        large_types(context.scratch_folder) {}

  // Reads all but the lines and the plane's own stats.
  absl::Status Load(FileWindow& window, FileRange message, Diagnostics& diagnostics);
  ProcessDescription Describe() const;

  int64_t id = 0;
  std::string name;
  PlaneKind kind = PlaneKind::kHost;
  MetadataTable event_metadata;  // Left empty if there are no lines: it may hold whole programs.
  MetadataTable stat_metadata;
  mutable LargeTypes large_types;  // Filled as events are decoded.
  // From the first such field to the last.
  FileRange lines;
  FileRange stats;
};

// A plane's name and whether it has lines, found without reading further than that takes.
struct PlaneOutline {
  std::string name;
  bool has_lines = false;
};
absl::StatusOr<PlaneOutline> OutlinePlane(FileWindow& window, FileRange message);

struct Line {
  TrackDescription track;
  LineRole role = LineRole::kWork;
  bool holds_counters = false;
  int64_t timestamp_ns = 0;
  std::vector<FileRange> event_runs;  // As CollectEvents() makes them.
};

// `position` is where the line is listed, if it is a host's. `guesses` are from GuessRuns().
absl::StatusOr<Line> SurveyLine(FileWindow& window, FileRange message, const Plane& plane,
                                int64_t position, size_t chunk_bytes, Diagnostics& diagnostics,
                                std::span<const FileRange> guesses = {});

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_XPLANE_PLANE_H_
