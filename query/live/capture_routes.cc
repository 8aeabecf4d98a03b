#include "query/live/capture_routes.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "query/http/xprof_routes.h"

namespace tracezoom {
namespace {

using Answer = absl::StatusOr<HttpResponse>;

// Sets the request's `field` from the parameter `name`, if that is there.
absl::Status Copy(const Parameters& parameters, const std::string& name, const std::string& field,
                  api::CaptureRequest& request) {
  const std::string text = parameters.Text(name);
  if (text.empty()) return absl::OkStatus();
  const auto* described = api::CaptureRequest::descriptor()->FindFieldByName(field);
  const auto* reflection = api::CaptureRequest::GetReflection();
  if (described == nullptr) return absl::InvalidArgumentError("there is no parameter " + name);
  if (described->cpp_type() == google::protobuf::FieldDescriptor::CPPTYPE_STRING) {
    reflection->SetString(&request, described, text);
  } else if (described->cpp_type() == google::protobuf::FieldDescriptor::CPPTYPE_BOOL) {
    TZ_ASSIGN_OR_RETURN(const bool flag, parameters.Flag(name));
    reflection->SetBool(&request, described, flag);
  } else {
    TZ_ASSIGN_OR_RETURN(const uint64_t count, parameters.Count(name));
    if (count > UINT32_MAX) {
      return absl::InvalidArgumentError(absl::StrCat("the parameter ", name, " is too large"));
    }
    reflection->SetUInt32(&request, described, count);
  }
  return absl::OkStatus();
}

// From a JSON body, or else from the parameters.
absl::StatusOr<api::CaptureRequest> ParseRequest(const HttpRequest& request) {
  api::CaptureRequest parsed;
  if (absl::StartsWith(request.body, "{") ||
      (!request.body.empty() && absl::StrContains(request.Header("content-type"), "json"))) {
    const auto status = google::protobuf::util::JsonStringToMessage(request.body, &parsed);
    if (status.ok()) return parsed;
    return absl::InvalidArgumentError("the body is no capture request: " +
                                      std::string(status.message()));
  }
  for (const auto& [name, value] : request.parameters.values()) {
    if (name != "token") TZ_RETURN_IF_ERROR(Copy(request.parameters, name, name, parsed));
  }
  return parsed;
}

absl::StatusOr<api::CaptureRequest> ParseXProfRequest(const Parameters& parameters) {
  api::CaptureRequest request;
  TZ_ASSIGN_OR_RETURN(const bool is_tpu_name, parameters.Flag("is_tpu_name"));
  for (const auto& [name, field] : std::initializer_list<std::pair<const char*, const char*>>{
           {"service_addr", is_tpu_name ? "tpu" : "service_addr"},
           {"worker_list", "workers_list"},
           {"duration", "duration_ms"},
           {"delay", "delay_ms"},
           {"num_retry", "num_tracing_attempts"},
           {"host_tracer_level", "host_tracer_level"},
           {"device_tracer_level", "device_tracer_level"},
           {"python_tracer_level", "python_tracer_level"}}) {
    TZ_RETURN_IF_ERROR(Copy(parameters, name, field, request));
  }
  request.set_num_tracing_attempts(std::min(request.num_tracing_attempts(), UINT32_MAX - 1) + 1);
  return request;
}

// XProf's page waits for the end, and then lists the runs at once.
Answer CaptureProfile(const HttpRequest& request, CaptureDesk& desk, Catalog& catalog) {
  TZ_ASSIGN_OR_RETURN(const api::CaptureRequest asked, ParseXProfRequest(request.parameters));
  TZ_ASSIGN_OR_RETURN(const auto job, desk.Start(asked));
  const api::Capture capture = job->Wait();
  if (!HasProfile(capture.state())) return ErrorResponse(502, capture.message());
  catalog.Scan();
  return HttpResponse{
      .body =
          std::string(JsonWriter().Raw("{\"result\":").String(capture.message()).Raw("}").view())};
}

// A route about the capture that the parameter `id` names. It answers with the capture's state.
Router::Handler ForCapture(CaptureDesk& desk, void (CaptureJob::*act)()) {
  return [&desk, act](const HttpRequest& request) -> Answer {
    TZ_ASSIGN_OR_RETURN(const uint64_t id, request.parameters.Count("id"));
    TZ_ASSIGN_OR_RETURN(const auto job, desk.Find(id));
    if (act != nullptr) std::invoke(act, *job);
    return MessageResponse(request, job->state());
  };
}

}  // namespace

void AddCaptureRoutes(CaptureDesk& desk, Catalog& catalog, Router& router) {
  router.Get("/api/v1/captures",
             [&desk](const HttpRequest& request) { return MessageResponse(request, desk.List()); });
  router.Add("POST", "/api/v1/captures", [&desk](const HttpRequest& request) -> Answer {
    TZ_ASSIGN_OR_RETURN(const api::CaptureRequest asked, ParseRequest(request));
    TZ_ASSIGN_OR_RETURN(const auto job, desk.Start(asked));
    return MessageResponse(request, job->state());
  });
  router.Get("/api/v1/capture", ForCapture(desk, nullptr));
  router.Add("POST", "/api/v1/capture/stop", ForCapture(desk, &CaptureJob::Finish));
  router.Add("POST", "/api/v1/capture/cancel", ForCapture(desk, &CaptureJob::Abandon));

  const auto capture_profile = [&desk, &catalog](const HttpRequest& request) {
    return CaptureProfile(request, desk, catalog);
  };
  // Older pages send GET, and current ones POST.
  for (const char* method : {"GET", "POST"}) {
    router.Add(method, "/capture_profile", capture_profile);
    router.Add(method, absl::StrCat(kXProfPrefix, "/capture_profile"), capture_profile);
  }
}

}  // namespace tracezoom
