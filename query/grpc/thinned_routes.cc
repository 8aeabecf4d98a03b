#include "query/grpc/thinned_routes.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "query/grpc/thinned_run.h"
#include "query/http/api_routes.h"
#include "query/http/xprof_routes.h"

namespace tracezoom {
namespace {

using Answer = absl::StatusOr<HttpResponse>;

// Those that were opened last. Thread-safe.
class OpenRuns {
 public:
  explicit OpenRuns(const MasterClient& client) : client_(client) {}

  absl::StatusOr<std::shared_ptr<ThinnedRun>> Get(const std::string& name) {
    std::unique_lock lock(mutex_);
    for (const auto& run : runs_) {
      if (run->overview()->name() == name) return run;
    }
    lock.unlock();
    TZ_ASSIGN_OR_RETURN(auto run, ThinnedRun::Open(client_, name, caches_));
    lock.lock();
    runs_.push_front(run);
    runs_.resize(std::min(runs_.size(), kKept));
    return run;
  }

 private:
  static constexpr size_t kKept = 4;

  const MasterClient& client_;
  const std::shared_ptr<ReadCaches> caches_ = std::make_shared<ReadCaches>();
  std::mutex mutex_;
  std::deque<std::shared_ptr<ThinnedRun>> runs_;
};

template <typename Message>
Answer Respond(const HttpRequest& request, const absl::StatusOr<Message>& message) {
  TZ_RETURN_IF_ERROR(message.status());
  return MessageResponse(request, *message);
}

Answer Info(const HttpRequest& request, ThinnedRun& run) {
  return AnswerInfo(request, run.overview());
}

Answer Tracks(const HttpRequest& request, ThinnedRun& run) {
  return AnswerTracks(request, run.overview());
}

Answer Viewport(const HttpRequest& request, ThinnedRun& run) {
  TZ_ASSIGN_OR_RETURN(const ViewportRequest asked, ParseViewportRequest(request.parameters));
  return Respond(request, run.QueryViewport(asked));
}

Answer OneSlice(const HttpRequest& request, ThinnedRun& run) {
  TZ_ASSIGN_OR_RETURN(const uint64_t id, request.parameters.Count("id"));
  return Respond(request, run.QuerySlice(static_cast<SliceId>(id)));
}

HttpResponse Hosts(const HttpRequest& request, const MasterClient& client) {
  JsonWriter json;
  const char* separator = "[";
  for (const std::string& host : client.HostsOf(request.parameters.Text("run"))) {
    json.Raw(std::exchange(separator, ",")).Raw(R"({"hostname":)").String(host).Raw("}");
  }
  return {.body = std::string(json.Raw("]").view())};
}

// The master's JSON is what the page reads, so it passes unchanged.
Answer Data(const HttpRequest& request, const MasterClient& client) {
  const Parameters& asked = request.parameters;
  if (!asked.Text("tag").starts_with("trace_viewer")) {
    return absl::NotFoundError(absl::StrCat("there is no tool \"", asked.Text("tag"), "\""));
  }
  std::string host = asked.Text(asked.Text("host").empty() ? "hosts" : "host");
  if (host.empty()) host = client.HostsOf(asked.Text("run")).front();
  if (host.ends_with('.')) host.pop_back();  // As TensorBoard 1.x names hosts.
  std::map<std::string, std::string> parameters = {{"resolution", "8000"}};
  for (const char* name : {"resolution", "start_time_ms", "end_time_ms", "search_prefix",
                           "event_name", "duration_ms", "unique_id"}) {
    if (!asked.Text(name).empty()) parameters[name] = asked.Text(name);
  }
  TZ_ASSIGN_OR_RETURN(std::string json, client.FetchEvents(asked.Text("run"), host, parameters));
  return HttpResponse{.body = std::move(json)};
}

}  // namespace

Router MakeThinnedRouter(const MasterClient& client) {
  Router router;
  const auto runs = std::make_shared<OpenRuns>(client);
  for (const auto& [path, handler] :
       {std::pair("info", &Info), std::pair("tracks", &Tracks), std::pair("viewport", &Viewport),
        std::pair("slice", &OneSlice)}) {
    router.Get(absl::StrCat("/api/v1/", path),
               [runs, answer = handler](const HttpRequest& request) -> Answer {
                 TZ_ASSIGN_OR_RETURN(const auto run, runs->Get(request.parameters.Text("run")));
                 return answer(request, *run);
               });
  }
  AddXProfRoute(router, "/run_tools",
                [](const HttpRequest&) { return HttpResponse{.body = R"(["trace_viewer@"])"}; });
  AddXProfRoute(router, "/hosts", [&client](const HttpRequest& r) { return Hosts(r, client); });
  AddXProfRoute(router, "/data", [&client](const HttpRequest& r) { return Data(r, client); });
  router.Get("/*", [](const HttpRequest& request) {
    return absl::UnimplementedError(
        absl::StrCat(request.path,
                     " needs every event, and this run's master sends only thinned "
                     "viewports. Serve the run's own files."));
  });
  return router;
}

}  // namespace tracezoom
