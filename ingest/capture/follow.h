#ifndef TRACEZOOM_INGEST_CAPTURE_FOLLOW_H_
#define TRACEZOOM_INGEST_CAPTURE_FOLLOW_H_

#include "ingest/capture/host_capture.h"
#include "ingest/capture/live_run_writer.h"

namespace tracezoom {

// Adds piece after piece from `host` to `run`, until the capture is told to finish or the host's
// attempts run out. Uses continuous profiling where the server has it, and repeated captures
// elsewhere. Each piece is indexed while the next is being recorded.
absl::Status Follow(HostCapture& host, LiveRunWriter& run);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_FOLLOW_H_
