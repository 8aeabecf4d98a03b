// What a capture leaves in a run's folder about how it went, as the run's warnings.

#ifndef TRACEZOOM_INGEST_INDEXING_CAPTURE_WARNINGS_H_
#define TRACEZOOM_INGEST_INDEXING_CAPTURE_WARNINGS_H_

#include <string>

#include "index/base/status.h"
#include "index/model/diagnostics.h"
#include "proto/live_run.pb.h"

namespace tracezoom {

// The file of a stored::CaptureLosses.
inline constexpr absl::string_view kCaptureLossesName = "capture.tzloss";
// The kinds of all these warnings begin so.
inline constexpr absl::string_view kCaptureKindPrefix = "capture_";

// For stored::LiveRun's `locked_on`.
std::string MachineName();

// Reads the live.tzrun in `folder`. If it says that it is being recorded, but its writer is known
// to be dead, the result says that it was interrupted instead.
absl::StatusOr<stored::LiveRun> ReadLiveRunFile(const std::string& folder);

// Adds nothing unless the run was interrupted.
void WarnOfInterruption(const stored::LiveRun& run, Diagnostics& diagnostics);

// From the capture.tzloss in `folder`.
void WarnOfLostHosts(const std::string& folder, Diagnostics& diagnostics);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_INDEXING_CAPTURE_WARNINGS_H_
