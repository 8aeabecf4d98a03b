#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "bench/replay/connection.h"
#include "bench/replay/json_answers.h"
#include "bench/replay/target.h"

namespace tracezoom {
namespace {

// TensorBoard has the routes only here; XProf's own server and ours have them here too.
constexpr absl::string_view kPrefix = "/data/plugin/profile";

class XProfClient : public BenchClient {
 public:
  XProfClient(const std::string& url, const TargetOptions& options)
      : connection_(url, Headers(options)), options_(options) {}

  absl::StatusOr<uint64_t> Ask(const View& view) override {
    return AskForData(absl::StrCat("&start_time_ms=", DecimalTime(view.start, kMillisecond),
                                   "&end_time_ms=", DecimalTime(view.end, kMillisecond)));
  }

  absl::StatusOr<uint64_t> CountItems() override {
    TZ_ASSIGN_OR_RETURN(const std::string json, connection_.Body());
    return CountXProfItems(json);
  }

  absl::StatusOr<Terrain> AskForTimespan() {
    TZ_RETURN_IF_ERROR(AskForData("").status());
    TZ_ASSIGN_OR_RETURN(const std::string json, connection_.Body());
    return ReadXProfTimespan(json);
  }

  // The first name in the list that `route` gives.
  absl::StatusOr<std::string> AskForFirst(absl::string_view route, const char* key = nullptr) {
    TZ_RETURN_IF_ERROR(connection_.Get(absl::StrCat(kPrefix, route), RunQuery()).status());
    TZ_ASSIGN_OR_RETURN(const std::string json, connection_.Body());
    TZ_ASSIGN_OR_RETURN(const std::vector<std::string> names, ReadNames(json, key));
    if (!names.empty()) return names.front();
    return absl::NotFoundError(absl::StrCat("the server lists nothing at ", route));
  }

 private:
  static std::vector<std::string> Headers(const TargetOptions& options) {
    std::vector<std::string> headers = options.headers;
    headers.push_back("Accept-Encoding: " + options.encoding);
    return headers;
  }

  std::string RunQuery() const {
    return QueryParameter("run", options_.run) + QueryParameter("tag", "trace_viewer@");
  }

  absl::StatusOr<uint64_t> AskForData(absl::string_view window) {
    const std::string hosts = QueryParameter(options_.hosts.size() == 1 ? "host" : "hosts",
                                             absl::StrJoin(options_.hosts, ","));
    return connection_.Get(
        absl::StrCat(kPrefix, "/data"),
        absl::StrCat(RunQuery(), hosts, "&resolution=", options_.resolution, window));
  }

  BenchConnection connection_;
  const TargetOptions& options_;
};

class XProfServer : public BenchTarget {
 public:
  XProfServer(std::string url, TargetOptions options)
      : url_(std::move(url)), options_(std::move(options)) {}

  absl::StatusOr<Terrain> Survey() override {
    XProfClient client(url_, options_);
    if (options_.run.empty()) {
      TZ_ASSIGN_OR_RETURN(options_.run, client.AskForFirst("/runs"));
    }
    if (options_.hosts.empty()) {
      TZ_ASSIGN_OR_RETURN(options_.hosts.emplace_back(), client.AskForFirst("/hosts", "hostname"));
    }
    return client.AskForTimespan();
  }

  std::string run_name() const override { return options_.run; }

  std::unique_ptr<BenchClient> Connect() const override {
    return std::make_unique<XProfClient>(url_, options_);
  }

 private:
  const std::string url_;
  TargetOptions options_;
};

}  // namespace

std::unique_ptr<BenchTarget> XProfTarget(const std::string& url, TargetOptions options) {
  return std::make_unique<XProfServer>(url, std::move(options));
}

}  // namespace tracezoom
