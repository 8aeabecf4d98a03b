#ifndef TRACEZOOM_INGEST_CAPTURE_SUBPROCESS_H_
#define TRACEZOOM_INGEST_CAPTURE_SUBPROCESS_H_

#include <stop_token>
#include <string>
#include <vector>

#include "index/base/status.h"
#include "ingest/capture/deadline.h"

namespace tracezoom {

// Runs a program from the PATH, with no shell and no input, and gives its standard output. If it
// fails, the error holds its standard error; kNotFound means that there is no such program. It is
// killed at the deadline, on a stop request, or if it writes over a megabyte.
absl::StatusOr<std::string> RunProgram(const std::vector<std::string>& command, Deadline deadline,
                                       const std::stop_token& stop);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_SUBPROCESS_H_
