#include "query/http/api_routes.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/engine/export.h"
#include "query/engine/overview.h"
#include "query/engine/slice_details.h"
#include "query/http/analysis_routes.h"
#include "query/http/run_route.h"

namespace tracezoom {
namespace {

using RunPointer = std::shared_ptr<const Run>;

constexpr uint64_t kDefaultTrackPage = 50'000;

// `tracks` is a short way to name many, each with its own rows: "3,4:10-29,7:collapsed".
absl::Status ParseTrackList(const std::string& list, ViewportRequest& request) {
  for (const absl::string_view entry : absl::StrSplit(list, ',', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(entry, absl::MaxSplits(':', 1));
    uint64_t id = 0;
    if (!absl::SimpleAtoi(parts.first, &id)) {
      return absl::InvalidArgumentError(absl::StrCat("\"", parts.first, "\" is no track's id"));
    }
    request.scope.tracks.push_back(parts.first);
    if (parts.second.empty()) continue;
    TZ_ASSIGN_OR_RETURN(request.rows_by_track[static_cast<TrackId>(id)],
                        RowChoice::Parse(parts.second));
  }
  return absl::OkStatus();
}

absl::StatusOr<HttpResponse> Viewport(const HttpRequest& request, const RunPointer& run) {
  TZ_ASSIGN_OR_RETURN(const ViewportRequest asked, ParseViewportRequest(request.parameters));
  TZ_ASSIGN_OR_RETURN(const api::Viewport viewport, QueryViewport(*run, asked));
  return MessageResponse(request, viewport);
}

absl::StatusOr<HttpResponse> OneSlice(const HttpRequest& request, const RunPointer& run) {
  TZ_ASSIGN_OR_RETURN(const uint64_t id, request.parameters.Count("id"));
  TZ_ASSIGN_OR_RETURN(const api::SliceDetails slice, QuerySlice(*run, static_cast<SliceId>(id)));
  return MessageResponse(request, slice);
}

absl::StatusOr<HttpResponse> Export(const HttpRequest& request, const RunPointer& run) {
  TZ_ASSIGN_OR_RETURN(const Scope scope, ParseScope(request.parameters));
  TZ_ASSIGN_OR_RETURN(const bool derived, request.parameters.Flag("derived"));
  TZ_ASSIGN_OR_RETURN(TraceExport plan, TraceExport::Plan(*run, scope, derived));
  return HttpResponse{
      .headers = {{"Content-Disposition", "attachment; filename=\"trace.json\""}},
      .stream = [run, plan = std::move(plan)](const Output& output) { return plan.Write(output); }};
}

}  // namespace

absl::StatusOr<ViewportRequest> ParseViewportRequest(const Parameters& parameters) {
  ViewportRequest request;
  TZ_ASSIGN_OR_RETURN(request.scope, ParseScope(parameters));
  TZ_ASSIGN_OR_RETURN(request.resolution, parameters.Count("resolution", request.resolution));
  TZ_ASSIGN_OR_RETURN(request.with_flows, parameters.Flag("flows"));
  if (const std::string text = parameters.Text("rows"); !text.empty()) {
    const absl::StatusOr<RowChoice> rows = RowChoice::Parse(text);
    TZ_RETURN_IF_ERROR(InContext("the parameter rows", rows.status()));
    request.rows = *rows;
  }
  TZ_RETURN_IF_ERROR(
      InContext("the parameter tracks", ParseTrackList(parameters.Text("tracks"), request)));
  return request;
}

absl::StatusOr<HttpResponse> AnswerInfo(const HttpRequest& request, const RunPointer& run) {
  TZ_ASSIGN_OR_RETURN(const Scope scope, ParseScope(request.parameters));
  TZ_ASSIGN_OR_RETURN(const api::RunInfo info, DescribeRun(*run, scope));
  return MessageResponse(request, info);
}

absl::StatusOr<HttpResponse> AnswerTracks(const HttpRequest& request, const RunPointer& run) {
  TZ_ASSIGN_OR_RETURN(const Scope scope, ParseScope(request.parameters));
  TZ_ASSIGN_OR_RETURN(const uint64_t offset, request.parameters.Count("offset", 0));
  TZ_ASSIGN_OR_RETURN(const uint64_t limit, request.parameters.Count("limit", kDefaultTrackPage));
  TZ_ASSIGN_OR_RETURN(const api::Tracks tracks, ListTracks(*run, scope, offset, limit));
  return MessageResponse(request, tracks);
}

void AddApiRoutes(Catalog& catalog, Router& router) {
  router.Get("/healthz", [](const HttpRequest&) {
    return HttpResponse{.content_type = "text/plain", .body = "ok\n"};
  });
  router.Get("/api/v1/runs", [&catalog](const HttpRequest& request) {
    return MessageResponse(request, catalog.List());
  });
  router.Get("/api/v1/info", ForRun(catalog, AnswerInfo));
  router.Get("/api/v1/tracks", ForRun(catalog, AnswerTracks));
  router.Get("/api/v1/viewport", ForRun(catalog, Viewport));
  router.Get("/api/v1/slice", ForRun(catalog, OneSlice));
  router.Get("/api/v1/export", ForRun(catalog, Export));
  AddAnalysisRoutes(catalog, router);
}

}  // namespace tracezoom
