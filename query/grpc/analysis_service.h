#ifndef TRACEZOOM_QUERY_GRPC_ANALYSIS_SERVICE_H_
#define TRACEZOOM_QUERY_GRPC_ANALYSIS_SERVICE_H_

#include <functional>
#include <optional>
#include <string>

#include "proto/profiler.pb.h"
#include "query/grpc/analysis_server.h"
#include "query/live/capture_desk.h"

namespace tracezoom {

// What the calls of ProfileAnalysis do. To read, the caller's names are only ever looked up in the
// catalog; to write, they must lie in the logdir. Thread-safe.
class AnalysisService {
 public:
  using IsAbandoned = std::function<bool()>;

  AnalysisService(AnalysisServer::Options options, Catalog& catalog, Router router,
                  CaptureDesk& desk)
      : options_(std::move(options)), catalog_(catalog), router_(std::move(router)), desk_(desk) {}

  // Returns when the capture is over. `own_port` is this server's.
  absl::Status NewSession(const tensorflow::NewProfileSessionRequest& request, int own_port,
                          const IsAbandoned& is_abandoned,
                          tensorflow::NewProfileSessionResponse& response) const;

  // A root outside the logdir stands for the logdir, since a client knows only its own.
  tensorflow::EnumProfileSessionsAndToolsResponse EnumSessions(const std::string& root) const;
  absl::Status GetSessionToolData(const tensorflow::ProfileSessionDataRequest& request,
                                  const IsAbandoned& is_abandoned,
                                  tensorflow::ProfileSessionDataResponse& response) const;

 private:
  // The SUB of LOGDIR/[SUB/]plugins/profile, if `root` has that form.
  std::optional<std::string> SubfolderOf(const std::string& root) const;
  absl::Status CheckMayDial(const std::string& hosts) const;

  const AnalysisServer::Options options_;
  Catalog& catalog_;
  const Router router_;
  CaptureDesk& desk_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_GRPC_ANALYSIS_SERVICE_H_
