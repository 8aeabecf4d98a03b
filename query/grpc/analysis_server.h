#ifndef TRACEZOOM_QUERY_GRPC_ANALYSIS_SERVER_H_
#define TRACEZOOM_QUERY_GRPC_ANALYSIS_SERVER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ingest/capture/address.h"
#include "query/catalog/catalog.h"
#include "query/http/router.h"

namespace tracezoom {

class CaptureDesk;

// Serves ProfileAnalysis over gRPC, on threads of its own, from Start() until it is destroyed.
class AnalysisServer {
 public:
  struct Options {
    Address address;  // Port 0 takes any that is free.
    bool read_only = false;
    // If set, NewSession dials no host with another name.
    std::optional<std::vector<std::string>> allowed_hosts;
  };

  // Answers with a copy of `router`. `catalog` and `desk` must outlive the server.
  static absl::StatusOr<std::unique_ptr<AnalysisServer>> Start(const Options& options,
                                                               Catalog& catalog,
                                                               const Router& router,
                                                               CaptureDesk& desk);

  virtual ~AnalysisServer() = default;

  virtual int port() const = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_GRPC_ANALYSIS_SERVER_H_
