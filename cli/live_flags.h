#ifndef TRACEZOOM_CLI_LIVE_FLAGS_H_
#define TRACEZOOM_CLI_LIVE_FLAGS_H_

#include <string>
#include <vector>

#include "cli/capture_flags.h"
#include "query/live/live_services.h"

namespace tracezoom {

// A server's flags about other machines.
class LiveFlags {
 public:
  void Declare(Arguments& arguments);

  // Says which flags do not go together.
  absl::Status Check(bool read_only) const;
  // Captures go to the first of `paths` that is not a file. `host` is where the server listens.
  LiveServices::Options Options(const std::vector<std::string>& paths, const std::string& host,
                                bool read_only) const;

 private:
  std::optional<Address> master_;
  int64_t grpc_port_ = -1;
  std::vector<std::string> capture_from_;
  CaptureFlags capture_flags_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_CLI_LIVE_FLAGS_H_
