#include "query/grpc/api_tool.h"

#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "index/base/text.h"

// A request's parameters are "path", "accept", and for each query parameter "NUMBER:NAME", since
// names may repeat. An answer's format is "STATUS CONTENT_TYPE".

namespace tracezoom {

tensorflow::ProfileSessionDataRequest WrapRequest(const HttpRequest& request) {
  tensorflow::ProfileSessionDataRequest wrapped;
  wrapped.set_tool_name(kApiTool);
  wrapped.set_session_id(ToValidUtf8(request.parameters.Text("run")));
  auto& parameters = *wrapped.mutable_parameters();
  parameters["path"] = ToValidUtf8(request.path);
  parameters["accept"] = ToValidUtf8(request.Header("accept"));
  for (const auto& [name, value] : request.parameters.values()) {
    // The token is this server's, and none of the master's business.
    if (name == "run" || name == "token") continue;
    const std::string key = absl::StrCat(absl::Dec(parameters.size(), absl::kZeroPad6), ":", name);
    parameters[ToValidUtf8(key)] = ToValidUtf8(value);
  }
  return wrapped;
}

HttpRequest UnwrapRequest(const tensorflow::ProfileSessionDataRequest& wrapped) {
  std::map<std::string, std::string> in_order(wrapped.parameters().begin(),
                                              wrapped.parameters().end());
  std::multimap<std::string, std::string> values;
  for (const auto& [key, value] : in_order) {
    const size_t colon = key.find(':');
    if (colon != std::string::npos) values.emplace(key.substr(colon + 1), value);
  }
  values.emplace("run", wrapped.session_id());
  return {.path = in_order["path"],
          .parameters = Parameters(std::move(values)),
          .headers = {{"accept", in_order["accept"]}}};
}

void WrapResponse(HttpResponse response, tensorflow::ProfileSessionDataResponse& wrapped) {
  wrapped.set_output_format(absl::StrCat(response.status, " ", response.content_type));
  wrapped.set_output(std::move(response.body));
}

absl::StatusOr<HttpResponse> UnwrapResponse(tensorflow::ProfileSessionDataResponse wrapped) {
  const std::pair<absl::string_view, absl::string_view> format =
      absl::StrSplit(wrapped.output_format(), absl::MaxSplits(' ', 1));
  HttpResponse response = {.body = std::move(*wrapped.mutable_output())};
  if (!absl::SimpleAtoi(format.first, &response.status) || response.status < 200 ||
      response.status > 599) {
    return absl::UnavailableError("the master's answer is malformed");
  }
  // A master must not get to serve a page of its own under this server's name.
  if (format.second == kProtobufType) {
    response.content_type = std::string(kProtobufType);
  } else if (format.second != kJsonType) {
    response.content_type = "text/plain; charset=utf-8";
  }
  if (response.status == 202) response.headers["Retry-After"] = "1";
  return response;
}

}  // namespace tracezoom
