// TensorBoard's layout: LOGDIR/plugins/profile/SESSION/HOST.xplane.pb.

#ifndef TRACEZOOM_INGEST_CAPTURE_SESSION_H_
#define TRACEZOOM_INGEST_CAPTURE_SESSION_H_

#include <string>
#include <vector>

#include "index/base/status.h"
#include "index/storage/path.h"

namespace tensorflow {
class ProfileResponse;
}  // namespace tensorflow

namespace tracezoom {

// LOGDIR/plugins/profile, in full: servers resolve it in their own working folder.
std::string RepositoryRoot(absl::string_view logdir);

// Whether text from the other side of a connection is safe as one part of a path.
bool IsPlainName(absl::string_view name);

// One folder of profiles, named as a server is told it.
struct Session {
  // Takes the session `id`, or else a new one named for the time, and proves that it can be
  // written. Refuses an `id` that is not a plain name or already holds files.
  static absl::StatusOr<Session> Open(const std::string& root, absl::string_view id = {});

  std::string folder() const { return JoinPath(root, id); }
  // Removes the folder if there is nothing in it.
  void RemoveIfEmpty() const;

  // The best trace of each host that has one in the folder.
  std::vector<std::string> FindProfiles() const;

  // Saves the files in a host's answer, and gives the path of its trace, whether that came in the
  // answer or the server wrote it here itself. Fails with EMPTY or SAVED_ELSEWHERE if there is
  // none.
  absl::StatusOr<std::string> Save(const std::string& host,
                                   const tensorflow::ProfileResponse& response) const;

  std::string root;
  std::string id;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_SESSION_H_
