// How a capture ends. A failure is an absl::Status that carries its kind, so that it can be told
// from a storage error with the same code.

#ifndef TRACEZOOM_INGEST_CAPTURE_OUTCOME_H_
#define TRACEZOOM_INGEST_CAPTURE_OUTCOME_H_

#include "index/base/status.h"
#include "proto/capture.pb.h"

namespace tracezoom {

using CaptureState = api::Capture::State;

// `state` is one of the failures.
absl::Status CaptureError(CaptureState state, absl::string_view message);

absl::Status NothingRecordedError();
absl::Status StoppedEarlyError();
// `path` is where the server was told to write.
absl::Status SavedElsewhereError(absl::string_view path);
// A failed call to a profiler or a master, in words that say what to do.
absl::Status ExplainCallError(absl::string_view method, const absl::Status& status);

// SUCCEEDED for OK, and FAILED for an error that is not from CaptureError().
CaptureState OutcomeOf(const absl::Status& status);

bool IsWorthRetrying(const absl::Status& status);

// Whether a capture, or a host's part in one, has ended with a profile.
inline bool HasProfile(CaptureState state) {
  return state == api::Capture::SUCCEEDED || state == api::Capture::PARTIAL;
}

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_OUTCOME_H_
