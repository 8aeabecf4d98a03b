#include "query/http/analysis_routes.h"

#include "query/analysis/choice.h"
#include "query/analysis/gaps.h"
#include "query/analysis/search.h"
#include "query/analysis/stats.h"
#include "query/analysis/steps.h"
#include "query/http/run_route.h"

namespace tracezoom {

enum class StatsFormat { kJson, kCsv };
constexpr auto NamesOf(StatsFormat) { return std::array{"json", "csv"}; }

namespace {

using RunPointer = std::shared_ptr<const Run>;

// Leaves `value` as it is if the parameter is absent.
template <typename Enum>
absl::Status ReadChoice(const Parameters& parameters, const std::string& name, Enum& value) {
  const std::string text = parameters.Text(name);
  if (text.empty()) return absl::OkStatus();
  return InContext("the parameter " + name, ParseChoice(text, value));
}

absl::Status ReadPage(const Parameters& parameters, Page& page) {
  TZ_ASSIGN_OR_RETURN(page.offset, parameters.Count("offset", page.offset));
  TZ_ASSIGN_OR_RETURN(page.limit, parameters.Count("limit", page.limit));
  return absl::OkStatus();
}

absl::StatusOr<SliceFilter> ParseFilter(const Parameters& parameters) {
  SliceFilter filter{.text = parameters.Text("q"),
                     .category = parameters.Text("category"),
                     .args = parameters.AllTexts("arg")};
  TZ_ASSIGN_OR_RETURN(filter.scope, ParseScope(parameters));
  TZ_RETURN_IF_ERROR(ReadChoice(parameters, "match", filter.match));
  TZ_ASSIGN_OR_RETURN(filter.ignore_case, parameters.Flag("ignore_case"));
  TZ_ASSIGN_OR_RETURN(filter.min_duration, parameters.Time("min_dur_ns", kNanosecond));
  TZ_ASSIGN_OR_RETURN(filter.max_duration, parameters.Time("max_dur_ns", kNanosecond));
  for (const std::string& kind : parameters.AllTexts("kind")) {
    TZ_RETURN_IF_ERROR(
        InContext("the parameter kind", ParseChoice(kind, filter.kinds.emplace_back())));
  }
  return filter;
}

QueryContext ContextOf(const HttpRequest& request) { return {request.is_abandoned}; }

absl::StatusOr<HttpResponse> SearchRoute(const HttpRequest& request, const RunPointer& run) {
  const Parameters& parameters = request.parameters;
  SearchRequest asked;
  TZ_ASSIGN_OR_RETURN(asked.filter, ParseFilter(parameters));
  TZ_RETURN_IF_ERROR(ReadChoice(parameters, "order", asked.order));
  TZ_RETURN_IF_ERROR(ReadPage(parameters, asked.page));
  TZ_ASSIGN_OR_RETURN(asked.from, parameters.Time("from_ns", kNanosecond));
  if (!parameters.Text("after").empty()) {
    TZ_ASSIGN_OR_RETURN(const uint64_t after, parameters.Count("after"));
    asked.after = static_cast<SliceId>(after);
  }
  TZ_ASSIGN_OR_RETURN(const api::Matches matches, Search(*run, asked, ContextOf(request)));
  return MessageResponse(request, matches);
}

absl::StatusOr<HttpResponse> StatsRoute(const HttpRequest& request, const RunPointer& run) {
  const Parameters& parameters = request.parameters;
  StatsRequest asked;
  StatsFormat format = StatsFormat::kJson;
  TZ_ASSIGN_OR_RETURN(asked.filter, ParseFilter(parameters));
  TZ_RETURN_IF_ERROR(ReadChoice(parameters, "sort", asked.sort));
  TZ_RETURN_IF_ERROR(ReadChoice(parameters, "format", format));
  TZ_RETURN_IF_ERROR(ReadPage(parameters, asked.page));
  if (const std::string text = parameters.Text("group_by"); !text.empty()) {
    const absl::StatusOr<Grouping> grouping = Grouping::Parse(text);
    TZ_RETURN_IF_ERROR(InContext("the parameter group_by", grouping.status()));
    asked.grouping = *grouping;
  }
  TZ_ASSIGN_OR_RETURN(const api::Stats stats, QueryStats(*run, asked, ContextOf(request)));
  if (format == StatsFormat::kJson) return MessageResponse(request, stats);
  HttpResponse response{.content_type = "text/csv; charset=utf-8",
                        .body = StatsCsv(stats),
                        .headers = {{"Content-Disposition", "attachment; filename=\"stats.csv\""}}};
  if (stats.has_next_offset()) response.headers["Next-Offset"] = absl::StrCat(stats.next_offset());
  return response;
}

absl::StatusOr<HttpResponse> GapsRoute(const HttpRequest& request, const RunPointer& run) {
  GapsRequest asked;
  TZ_ASSIGN_OR_RETURN(asked.scope, ParseScope(request.parameters));
  TZ_RETURN_IF_ERROR(ReadPage(request.parameters, asked.page));
  TZ_ASSIGN_OR_RETURN(const auto shortest, request.parameters.Time("min_dur_ns", kNanosecond));
  asked.min_duration = shortest.value_or(0);
  TZ_ASSIGN_OR_RETURN(const api::Gaps gaps, QueryGaps(*run, asked, ContextOf(request)));
  return MessageResponse(request, gaps);
}

absl::StatusOr<HttpResponse> StepsRoute(const HttpRequest& request, const RunPointer& run) {
  const Parameters& parameters = request.parameters;
  StepsRequest asked{.step = parameters.Text("step"),
                     .communication = parameters.Text("communication")};
  TZ_ASSIGN_OR_RETURN(asked.scope, ParseScope(parameters));
  TZ_ASSIGN_OR_RETURN(asked.times_only, parameters.Flag("times_only"));
  TZ_RETURN_IF_ERROR(ReadPage(parameters, asked.page));
  TZ_ASSIGN_OR_RETURN(const api::Steps steps, QuerySteps(*run, asked, ContextOf(request)));
  return MessageResponse(request, steps);
}

}  // namespace

void AddAnalysisRoutes(Catalog& catalog, Router& router) {
  router.Get("/api/v1/search", ForRun(catalog, SearchRoute));
  router.Get("/api/v1/stats", ForRun(catalog, StatsRoute));
  router.Get("/api/v1/gaps", ForRun(catalog, GapsRoute));
  router.Get("/api/v1/steps", ForRun(catalog, StepsRoute));
}

}  // namespace tracezoom
