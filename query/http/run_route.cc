#include "query/http/run_route.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "index/base/bytes.h"

namespace tracezoom {
namespace {

// Weak, since it stands for the answer however that is compressed.
std::string EntityTag(const HttpRequest& request, const Run& run) {
  ByteWriter asked;
  for (const auto& [name, value] : request.parameters.values()) {
    asked.String(name);
    asked.String(value);
  }
  const Fingerprint tag =
      Fingerprint::Of({run.version(), request.path, asked.view(), request.Header("accept")});
  return absl::StrCat("W/\"", absl::Hex(tag.low), "\"");
}

// With the clocks that the parameters align and clock_offset ask for, if they are there.
absl::StatusOr<std::shared_ptr<const Run>> WithClocks(Catalog& catalog,
                                                      std::shared_ptr<const Run> run,
                                                      const Parameters& parameters) {
  ClockOptions clocks{.align = parameters.Text("align")};
  for (const std::string& offset : parameters.AllTexts("clock_offset")) {
    TZ_RETURN_IF_ERROR(InContext("the parameter clock_offset", clocks.AddOffset(offset)));
  }
  return clocks.empty() ? std::move(run) : catalog.WithClocks(*run, clocks);
}

// Nothing if the index turned out to be damaged or gone, and is being mended.
std::optional<absl::StatusOr<HttpResponse>> Answer(Catalog& catalog, const RunHandler& handler,
                                                   const HttpRequest& request,
                                                   const std::shared_ptr<const Run>& run) {
  const std::string tag = EntityTag(request, *run);
  if (absl::StrContains(request.Header("if-none-match"), tag.substr(2))) {
    return HttpResponse{.status = 304, .headers = {{"ETag", tag}}};
  }
  const auto shifted = WithClocks(catalog, run, request.parameters);
  absl::StatusOr<HttpResponse> response =
      shifted.ok() ? handler(request, *shifted) : shifted.status();
  const auto report = [&catalog, run](const absl::Status& status) {
    return absl::IsDataLoss(status) && catalog.ReportDamage(*run, status);
  };
  if (report(response.status())) return std::nullopt;
  if (!response.ok()) return response;
  response->headers["ETag"] = tag;
  if (response->stream) {
    response->stream = [report, stream = std::move(response->stream)](const Output& output) {
      absl::Status status = stream(output);
      report(status);
      return status;
    };
  }
  return response;
}

}  // namespace

Router::Handler ForRun(Catalog& catalog, RunHandler handler) {
  return [&catalog, handler = std::move(handler)](
             const HttpRequest& request) -> absl::StatusOr<HttpResponse> {
    while (true) {
      TZ_ASSIGN_OR_RETURN(const Catalog::Lookup found,
                          catalog.Find(request.parameters.Text("run")));
      if (!found.run) {
        HttpResponse response = MessageResponse(request, found.indexing);
        response.status = 202;
        response.headers["Retry-After"] = "1";
        return response;
      }
      if (auto answer = Answer(catalog, handler, request, found.run)) return *std::move(answer);
    }
  };
}

Router::Handler ForRunOnceIndexed(Catalog& catalog, RunHandler handler) {
  return [&catalog, handler = std::move(handler)](
             const HttpRequest& request) -> absl::StatusOr<HttpResponse> {
    while (true) {
      TZ_ASSIGN_OR_RETURN(const auto run,
                          catalog.Await(request.parameters.Text("run"), request.is_abandoned));
      if (auto answer = Answer(catalog, handler, request, run)) return *std::move(answer);
    }
  };
}

absl::StatusOr<Scope> ParseScope(const Parameters& parameters) {
  Scope scope{.hosts = parameters.AllTexts("host"), .tracks = parameters.AllTexts("track")};
  TZ_ASSIGN_OR_RETURN(scope.start, parameters.Time("start_ns", kNanosecond));
  TZ_ASSIGN_OR_RETURN(scope.end, parameters.Time("end_ns", kNanosecond));
  if (scope.start && scope.end && *scope.end <= *scope.start) {
    return absl::InvalidArgumentError("the parameter end_ns must be greater than start_ns");
  }
  return scope;
}

}  // namespace tracezoom
