// A follower that is killed leaves its jobs recording, and so busy. These end such recordings.

#ifndef TRACEZOOM_INGEST_CAPTURE_ABANDONED_RUNS_H_
#define TRACEZOOM_INGEST_CAPTURE_ABANDONED_RUNS_H_

#include <string>
#include <vector>

#include "ingest/capture/address.h"

namespace tracezoom {

// Ends the recordings that dead followers of the sessions in `root` left on `hosts`, and dials no
// other host. What fails is left to the capture that comes next to report.
void ReleaseAbandonedHosts(const std::string& root, const std::vector<Address>& hosts);

// Ends the live run in `folder`, and the recordings on its hosts, taking its follower for dead.
// kFailedPrecondition if the follower is known to be alive, or the run is not a live one.
absl::Status EndAbandonedRun(const std::string& folder);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_ABANDONED_RUNS_H_
