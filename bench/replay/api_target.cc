#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "bench/replay/connection.h"
#include "bench/replay/json_answers.h"
#include "bench/replay/target.h"
#include "proto/api.pb.h"

namespace tracezoom {
namespace {

std::vector<std::string> Headers(const TargetOptions& options, bool as_json) {
  std::vector<std::string> headers = options.headers;
  headers.emplace_back(as_json ? "Accept: application/json" : "Accept: application/x-protobuf");
  headers.push_back("Accept-Encoding: " + options.encoding);
  return headers;
}

std::string ScopeQuery(const TargetOptions& options) {
  std::string query = QueryParameter("run", options.run);
  for (const std::string& host : options.hosts) query += QueryParameter("host", host);
  return query;
}

template <typename Message>
absl::StatusOr<Message> LastAnswer(const BenchConnection& connection) {
  TZ_ASSIGN_OR_RETURN(const std::string body, connection.Body());
  Message message;
  if (message.ParseFromString(body)) return message;
  return absl::DataLossError(
      absl::StrCat("the answer is no ", message.GetTypeName(), ". Is this a tracezoom server?"));
}

class ApiClient : public BenchClient {
 public:
  ApiClient(const std::string& url, const TargetOptions& options)
      : connection_(url, Headers(options, options.as_json)),
        query_(absl::StrCat(ScopeQuery(options), "&resolution=", options.resolution)),
        as_json_(options.as_json) {}

  absl::StatusOr<uint64_t> Ask(const View& view) override {
    std::string query = absl::StrCat(query_, "&start_ns=", DecimalTime(view.start, kNanosecond),
                                     "&end_ns=", DecimalTime(view.end, kNanosecond));
    const char* separator = "&tracks=";
    for (const View::Rows& rows : view.rows) {
      absl::StrAppend(&query, std::exchange(separator, ","), rows.track, ":", rows.first, "-",
                      rows.last);
    }
    return connection_.Get("/api/v1/viewport", query);
  }

  absl::StatusOr<uint64_t> CountItems() override {
    if (as_json_) {
      TZ_ASSIGN_OR_RETURN(const std::string json, connection_.Body());
      return CountViewportItems(json);
    }
    TZ_ASSIGN_OR_RETURN(const auto viewport, LastAnswer<api::Viewport>(connection_));
    if (viewport.end_ps() > viewport.start_ps()) return ItemsIn(viewport);
    return absl::DataLossError("the answer is no viewport: it has no window");
  }

 private:
  BenchConnection connection_;
  const std::string query_;
  const bool as_json_;
};

class ApiServer : public BenchTarget {
 public:
  ApiServer(std::string url, TargetOptions options)
      : url_(std::move(url)), options_(std::move(options)) {}

  absl::StatusOr<Terrain> Survey() override {
    BenchConnection connection(url_, Headers(options_, /*as_json=*/false));
    absl::Status status;
    while (
        absl::IsAborted(status = connection.Get("/api/v1/info", ScopeQuery(options_)).status())) {
      absl::SleepFor(absl::Milliseconds(10));
    }
    if (absl::IsNotFound(status)) {
      return absl::NotFoundError(
          absl::StrCat(status.message(), "; if this is XProf's server, add --route xprof"));
    }
    TZ_RETURN_IF_ERROR(status);
    TZ_ASSIGN_OR_RETURN(const auto info, LastAnswer<api::RunInfo>(connection));
    options_.run = info.name();  // A newer run may come meanwhile.

    Terrain terrain;
    for (bool has_more = true; has_more;) {
      const std::string page =
          absl::StrCat(ScopeQuery(options_), "&offset=", terrain.tracks.size());
      TZ_RETURN_IF_ERROR(connection.Get("/api/v1/tracks", page).status());
      TZ_ASSIGN_OR_RETURN(const auto tracks, LastAnswer<api::Tracks>(connection));
      AddTracks(tracks, terrain);
      has_more = tracks.has_next_offset() && tracks.tracks_size() > 0;
    }
    return terrain;
  }

  std::string run_name() const override { return options_.run; }

  std::unique_ptr<BenchClient> Connect() const override {
    return std::make_unique<ApiClient>(url_, options_);
  }

 private:
  const std::string url_;
  TargetOptions options_;
};

}  // namespace

std::unique_ptr<BenchTarget> ApiTarget(const std::string& url, TargetOptions options) {
  return std::make_unique<ApiServer>(url, std::move(options));
}

}  // namespace tracezoom
