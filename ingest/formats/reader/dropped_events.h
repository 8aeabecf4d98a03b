#ifndef TRACEZOOM_INGEST_FORMATS_READER_DROPPED_EVENTS_H_
#define TRACEZOOM_INGEST_FORMATS_READER_DROPPED_EVENTS_H_

#include "absl/strings/string_view.h"
#include "index/model/diagnostics.h"

namespace tracezoom {

// The event that a TPU's profiler puts in place of what it dropped. Exports keep it.
inline constexpr absl::string_view kDroppedBuffersName = "Trace Buffers Dropped";

inline constexpr Finding kDroppedEvents{
    Finding::kWarning, "profiler_dropped_events",
    "The profiler reports that it dropped events, so a device may look idle where it was not. "
    "Capture a shorter time, or trace fewer chips or raise a GPU's limits with `capture "
    "--option`."};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_READER_DROPPED_EVENTS_H_
