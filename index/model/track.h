#ifndef TRACEZOOM_INDEX_MODEL_TRACK_H_
#define TRACEZOOM_INDEX_MODEL_TRACK_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace tracezoom {

// Indexes store these numbers.
enum class TrackKind : uint8_t { kHost = 0, kDevice = 1, kAsync = 2, kDerived = 3, kCounter = 4 };

constexpr absl::string_view TrackKindName(TrackKind kind) {
  constexpr absl::string_view kNames[] = {"host", "device", "async", "derived", "counter"};
  return kNames[static_cast<int>(kind)];
}

// What a reader knows of a process so far. Descriptions of one process add up: a field that is set
// replaces what an earlier one gave.
struct ProcessDescription {
  std::string key;                    // Its identity in the host, the same in every piece.
  std::optional<std::string> name;    // If never set, the key.
  std::optional<std::string> labels;  // Tells apart processes of one name.
  std::optional<int64_t> sort_index;  // Processes are listed by this (or 0), then by key.
  std::optional<int64_t> source_id;   // The input's own number for it: a pid, or a plane's id.

  void Update(const ProcessDescription& later) {
    if (later.name) name = later.name;
    if (later.labels) labels = later.labels;
    if (later.sort_index) sort_index = later.sort_index;
    if (later.source_id) source_id = later.source_id;
  }
};

// Likewise for a track.
struct TrackDescription {
  std::string process;  // Its process's key.
  std::string key;      // Its identity in the process, the same in every piece.
  // Of several kinds, the last in TrackKind's order holds: one kernel makes a device's track.
  TrackKind kind = TrackKind::kHost;
  std::optional<std::string> name;    // If never set, the key.
  std::optional<int64_t> sort_index;  // Tracks are listed by this (or 0), then kind, then key.
  std::optional<int64_t> source_id;   // The input's own number for it: a tid, or a line's id.
  // Its slices describe work on other tracks and are none themselves, as a TPU's "Steps" are.
  bool is_annotation = false;

  void Update(const TrackDescription& later) {
    if (later.kind > kind) kind = later.kind;
    if (later.name) name = later.name;
    if (later.sort_index) sort_index = later.sort_index;
    if (later.source_id) source_id = later.source_id;
    is_annotation |= later.is_annotation;
  }
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_MODEL_TRACK_H_
