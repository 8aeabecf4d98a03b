// Between two tracezooms, GetSessionToolData carries whole HTTP requests under a tool name of our
// own, so that a master's runs answer exactly as local ones do. Both ends are here.

#ifndef TRACEZOOM_QUERY_GRPC_API_TOOL_H_
#define TRACEZOOM_QUERY_GRPC_API_TOOL_H_

#include "proto/profiler.pb.h"
#include "query/http/router.h"

namespace tracezoom {

inline constexpr char kApiTool[] = "tracezoom_api_v1";
inline constexpr char kStreamingTool[] = "trace_viewer";

// The parameter `run` becomes the session's id.
tensorflow::ProfileSessionDataRequest WrapRequest(const HttpRequest& request);
HttpRequest UnwrapRequest(const tensorflow::ProfileSessionDataRequest& wrapped);

// `response` has no stream.
void WrapResponse(HttpResponse response, tensorflow::ProfileSessionDataResponse& wrapped);
absl::StatusOr<HttpResponse> UnwrapResponse(tensorflow::ProfileSessionDataResponse wrapped);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_GRPC_API_TOOL_H_
