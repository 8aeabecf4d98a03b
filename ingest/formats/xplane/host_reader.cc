#include "ingest/formats/xplane/host_reader.h"

#include <utility>

#include "absl/strings/match.h"
#include "ingest/formats/reader/dropped_events.h"
#include "ingest/formats/wire/event_chunks.h"
#include "ingest/formats/xplane/derive/sweep.h"
#include "ingest/formats/xplane/plane_stats.h"

namespace tracezoom {

HostReader::HostReader(Extent extent, const ReadContext& context)
    : extent_(extent),
      context_(context),
      properties_(context.memory_bytes / 4, facts_.diagnostics) {}

absl::Status HostReader::Read(const ReadableFile& file, std::span<const FileRange> spaces) {
  FileWindow window(file, WindowBytes(context_));
  for (const FileRange space : spaces) {
    TZ_RETURN_IF_ERROR(Outline(window, space));
    TZ_RETURN_IF_ERROR(ReadFields(window, space));
  }
  return ReadLoadedPlanes(window);
}

absl::StatusOr<SourceFacts> HostReader::Finish() && {
  if (marks_) TZ_RETURN_IF_ERROR(SweepMarks(*marks_, context_));
  properties_.AppendTo(facts_);
  facts_.base_time = WidePicos{axis_.zero_ns().value_or(profile_start_ns_)} * kNanosecond;
  return std::move(facts_);
}

absl::Status HostReader::Outline(FileWindow& window, FileRange space) {
  bool may_have_devices = extent_ == Extent::kManyXSpaces;
  FieldCursor cursor(window, space, XSpace::kShape, nullptr);
  while (cursor.Next()) {
    if (cursor.tag() != XSpace::kPlane) continue;
    TZ_ASSIGN_OR_RETURN(const PlaneOutline outline, OutlinePlane(window, cursor.contents()));
    may_have_devices |= outline.has_lines && KindOfPlane(outline.name) != PlaneKind::kHost;
    if (outline.name != "Task Environment") continue;
    Plane plane(context_);
    Diagnostics counted_later;
    TZ_RETURN_IF_ERROR(plane.Load(window, cursor.contents(), counted_later));
    TZ_RETURN_IF_ERROR(ForEachPlaneStat(
        plane, window, context_.memory_bytes / 4, [&](absl::string_view name, const XStat& stat) {
          const bool is_integer = stat.type == XStat::kInt || stat.type == XStat::kUint;
          if (is_integer && name == kProfileStartStat && stat.number != 0) {
            profile_start_ns_ = static_cast<int64_t>(stat.number);
          }
        }));
  }
  if (!marks_) {
    marks_.emplace(may_have_devices, context_.memory_bytes / 4, context_.scratch_folder,
                   context_.threads);
  }
  return cursor.status();
}

absl::Status HostReader::ReadFields(FileWindow& window, FileRange space) {
  FieldCursor cursor(window, space, XSpace::kShape, &facts_.diagnostics);
  while (cursor.Next()) {
    TZ_RETURN_IF_ERROR(context_.progress.CheckCancelled());
    if (cursor.tag() == XSpace::kPlane) {
      TZ_RETURN_IF_ERROR(LoadPlane(window, cursor.contents()));
    } else if (!cursor.is_cut()) {
      TZ_ASSIGN_OR_RETURN(const absl::string_view text, window.Record(cursor.contents()));
      const char* const key = cursor.tag() == XSpace::kError     ? "profiler error"
                              : cursor.tag() == XSpace::kWarning ? "profiler warning"
                                                                 : "hostname";
      properties_.AddMessage(key, text, cursor.field().begin);
      // This is how a GPU's profiler says so.
      if (cursor.tag() != XSpace::kHostname && absl::StrContains(text, "events dropped")) {
        facts_.diagnostics.Add(kDroppedEvents, cursor.field().begin);
      }
    }
  }
  is_cut_ = cursor.is_cut();
  return cursor.status();
}

absl::Status HostReader::LoadPlane(FileWindow& window, FileRange message) {
  Plane& plane = planes_.emplace_back(context_);
  TZ_RETURN_IF_ERROR(plane.Load(window, message, facts_.diagnostics));
  TZ_RETURN_IF_ERROR(properties_.AddStatsOf(plane, window, message.begin));
  if (plane.lines.empty()) {
    planes_.pop_back();
    return absl::OkStatus();
  }
  timed_planes_.push_back({&plane, profile_start_ns_});
  plane_bytes_ += sizeof plane + plane.name.size() + plane.event_metadata.memory_bytes() +
                  plane.stat_metadata.memory_bytes();
  return plane_bytes_ < context_.memory_bytes / 16 ? absl::OkStatus() : ReadLoadedPlanes(window);
}

absl::Status HostReader::ReadLoadedPlanes(FileWindow& window) {
  if (!marks_) return absl::OkStatus();
  TZ_RETURN_IF_ERROR(
      ReadPlaneEvents(window, timed_planes_, axis_, context_, *marks_, facts_.diagnostics));
  timed_planes_.clear();
  planes_.clear();
  plane_bytes_ = 0;
  return absl::OkStatus();
}

}  // namespace tracezoom
