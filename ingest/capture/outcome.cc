#include "ingest/capture/outcome.h"

#include <string>

#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace tracezoom {
namespace {

constexpr absl::string_view kPayloadType = "tracezoom.api.Capture.State";

absl::StatusCode CodeOf(CaptureState state) {
  switch (state) {
    case api::Capture::UNREACHABLE:
      return absl::StatusCode::kUnavailable;
    case api::Capture::BUSY:
      return absl::StatusCode::kAlreadyExists;
    case api::Capture::TIMED_OUT:
      return absl::StatusCode::kDeadlineExceeded;
    case api::Capture::UNSUPPORTED:
      return absl::StatusCode::kUnimplemented;
    case api::Capture::CANCELLED:
      return absl::StatusCode::kCancelled;
    default:
      return absl::StatusCode::kFailedPrecondition;
  }
}

}  // namespace

absl::Status CaptureError(CaptureState state, absl::string_view message) {
  absl::Status status(CodeOf(state), message);
  status.SetPayload(kPayloadType, absl::Cord(api::Capture::State_Name(state)));
  return status;
}

absl::Status NothingRecordedError() {
  return CaptureError(api::Capture::EMPTY,
                      "it recorded no events: the job was idle or still compiling. Capture while "
                      "it takes steps, or for longer.");
}

absl::Status StoppedEarlyError() {
  return CaptureError(api::Capture::CANCELLED, "the capture was stopped before it began.");
}

absl::Status SavedElsewhereError(absl::string_view path) {
  return CaptureError(
      api::Capture::SAVED_ELSEWHERE,
      absl::StrCat("it wrote the profile to its own disk, at ", path,
                   ", which is not visible from here. Copy it over, or use a logdir that both "
                   "machines see, such as a bucket."));
}

absl::Status ExplainCallError(absl::string_view method, const absl::Status& status) {
  const auto error = [](CaptureState state, const auto&... words) {
    return CaptureError(state, absl::StrCat(words...));
  };
  const auto says = [&](absl::string_view text) {
    return absl::StrContains(status.message(), text);
  };
  if (status.ok()) return status;
  // Servers of different ages report this as INTERNAL, UNAVAILABLE or ALREADY_EXISTS.
  if (absl::IsAlreadyExists(status) || says("Another profil")) {
    return error(api::Capture::BUSY,
                 "it is busy with another profiling session. Wait for that to end; if a killed "
                 "follower left it, `tracezoom capture stop --service_addr` ends it.");
  }
  if (absl::IsUnavailable(status) || says("Stream removed")) {
    return error(api::Capture::UNREACHABLE, "the connection was lost during ", method, " (",
                 status.message(), "). Check whether the job ended or ran out of memory.");
  }
  if (absl::IsDeadlineExceeded(status)) {
    return error(api::Capture::TIMED_OUT, method,
                 " timed out. The job may hang, or need longer to gather its profile: capture a "
                 "shorter time, or raise timeout_ms.");
  }
  if (absl::IsUnimplemented(status)) {
    return error(api::Capture::UNSUPPORTED, "it does not offer ", method, ".");
  }
  if (absl::IsCancelled(status)) return error(api::Capture::CANCELLED, method, " was cancelled.");
  return error(api::Capture::FAILED, method, " failed: ", status.message(),
               says("serializ") || says("larger than max")
                   ? ". A profile cannot pass 2 GB: capture a shorter time, or follow."
                   : "");
}

CaptureState OutcomeOf(const absl::Status& status) {
  const auto name = status.GetPayload(kPayloadType);
  if (CaptureState state; name && api::Capture::State_Parse(std::string(*name), &state)) {
    return state;
  }
  return status.ok() ? api::Capture::SUCCEEDED : api::Capture::FAILED;
}

bool IsWorthRetrying(const absl::Status& status) {
  // A host that timed out is not: it may still be working on the last request.
  const CaptureState state = OutcomeOf(status);
  return state == api::Capture::UNREACHABLE || state == api::Capture::BUSY ||
         state == api::Capture::EMPTY;
}

}  // namespace tracezoom
