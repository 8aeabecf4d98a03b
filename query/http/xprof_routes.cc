#include "query/http/xprof_routes.h"

#include <memory>
#include <utility>

#include "query/http/run_route.h"
#include "query/xprof/xprof_answer.h"

namespace tracezoom {
namespace {

using RunPointer = std::shared_ptr<const Run>;

// `write` is called for each of `items`, with commas between.
template <typename Items, typename Write>
HttpResponse JsonList(absl::string_view brackets, const Items& items, const Write& write) {
  JsonWriter json;
  json.Raw(brackets.substr(0, 1));
  const char* separator = "";
  for (const auto& item : items) write(item, json.Raw(std::exchange(separator, ",")));
  return {.body = std::string(json.Raw(brackets.substr(1)).view())};
}

void WriteTools(JsonWriter& json) { json.Raw("[").String(kTraceViewerTool).Raw("]"); }

absl::StatusOr<HttpResponse> Hosts(const HttpRequest& request, const RunPointer& run) {
  const std::string tool = request.parameters.Text("tag");
  if (!tool.empty()) TZ_RETURN_IF_ERROR(CheckXProfTool(tool));
  return JsonList("[]", run->hosts(), [](const Host& host, JsonWriter& json) {
    json.Raw(R"({"hostname":)").String(host.name).Raw("}");
  });
}

absl::StatusOr<HttpResponse> Data(const HttpRequest& request, const RunPointer& run) {
  XProfParameters parameters;
  for (const auto& [name, value] : request.parameters.values()) parameters[name] = value;
  if (parameters["tag"].empty()) return absl::InvalidArgumentError("the parameter tag is missing");
  TZ_ASSIGN_OR_RETURN(XProfAnswer answer, XProfAnswer::Plan(*run, parameters["tag"], parameters));
  if (answer.is_unbounded()) {
    const auto kept = std::make_shared<const XProfAnswer>(std::move(answer));
    return HttpResponse{.stream = [run, kept](const Output& out) { return kept->Write(out); }};
  }
  HttpResponse response;
  TZ_RETURN_IF_ERROR(answer.Write([&](absl::string_view bytes) {
    response.body.append(bytes.data(), bytes.size());
    return absl::OkStatus();
  }));
  return response;
}

}  // namespace

void AddXProfRoute(Router& router, const std::string& path, const Router::Handler& handler) {
  router.Get(path, handler);
  router.Get(kXProfPrefix + path, handler);
}

void AddXProfRunLists(const std::function<api::Runs()>& list, Router& router) {
  AddXProfRoute(router, "/runs", [list](const HttpRequest&) {
    return JsonList("[]", list().runs(),
                    [](const api::RunEntry& run, JsonWriter& json) { json.String(run.name()); });
  });
  AddXProfRoute(router, "/tools", [list](const HttpRequest&) {
    return JsonList("{}", list().runs(), [](const api::RunEntry& run, JsonWriter& json) {
      WriteTools(json.String(run.name()).Raw(":"));
    });
  });
}

void AddXProfRoutes(Catalog& catalog, Router& router) {
  AddXProfRunLists([&catalog] { return catalog.List(); }, router);
  AddXProfRoute(router, "/run_tools",
                [&catalog](const HttpRequest& request) -> absl::StatusOr<HttpResponse> {
                  TZ_RETURN_IF_ERROR(catalog.Find(request.parameters.Text("run")).status());
                  JsonWriter json;
                  WriteTools(json);
                  return HttpResponse{.body = std::string(json.view())};
                });
  AddXProfRoute(router, "/hosts", ForRunOnceIndexed(catalog, Hosts));
  AddXProfRoute(router, "/data", ForRunOnceIndexed(catalog, Data));
  AddXProfRoute(router, "/version", [](const HttpRequest&) {
    return HttpResponse{.content_type = "text/plain", .body = TRACEZOOM_VERSION " (tracezoom)"};
  });
  AddXProfRoute(router, "/config", [](const HttpRequest&) {
    return HttpResponse{
        .body =
            R"({"enableTabNameLabel":false,"hideCaptureProfileButton":false,"srcPathPrefix":null})"};
  });
}

}  // namespace tracezoom
