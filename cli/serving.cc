#include "cli/serving.h"

#include <unistd.h>

#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/background_process.h"
#include "cli/stop_signals.h"
#include "cli/terminal.h"
#include "index/storage/path.h"
#include "ingest/capture/background.h"
#include "query/http/api_routes.h"
#include "query/http/http_server.h"
#include "query/http/metrics.h"
#include "query/http/xprof_routes.h"
#include "query/web/viewer_routes.h"

namespace tracezoom {
namespace {

constexpr int kDefaultPort = 8791;
constexpr int kPortsTried = 20;

// Without a `port`, takes the first free one from the default up.
absl::StatusOr<std::unique_ptr<HttpServer>> Listen(const std::string& host, int port,
                                                   const ServerOptions& options,
                                                   const HttpServer::Handler& handler) {
  if (port >= 0) return HttpServer::Start(host, port, handler, options);
  for (port = kDefaultPort; port < kDefaultPort + kPortsTried; ++port) {
    auto server = HttpServer::Start(host, port, handler, options);
    if (!absl::IsAlreadyExists(server.status())) return server;
  }
  return HttpServer::Start(host, 0, handler, options);
}

std::string Url(const std::string& host, int port, const GatewayOptions& gateway) {
  const absl::string_view prefix =
      absl::StripSuffix(absl::StripPrefix(gateway.path_prefix, "/"), "/");
  return absl::StrCat(gateway.access.is_tls ? "https://" : "http://",
                      absl::StrContains(host, ':') ? "[" + host + "]" : host, ":", port, "/",
                      prefix, prefix.empty() ? "" : "/");
}

absl::Status LeaveTerminal(const BackgroundProcess& process) {
  const std::string log = JoinPath(DefaultStateFolder(), "serve.log");
  if (!StorageFor(log).Stat(log).ok()) TZ_RETURN_IF_ERROR(WriteFile(log, ""));
  Print(absl::StrCat("In the background as process ", getpid(), ", which `kill` ends\n"));
  return process.Detach(log);
}

}  // namespace

void Serving::Declare(Arguments& arguments) {
  arguments.Add("--host", host_, "The address to listen on");
  arguments.Add("--port", port_, 0, 65535,
                absl::StrCat("0 for any that is free; by default the first from ", kDefaultPort));
  arguments.Add("--path_prefix", gateway_.path_prefix, "Answer under this path too, for a proxy");
  arguments.Add("--cors_origin", gateway_.access.cors_origins,
                "A site whose pages may read answers, or * for any; may be repeated");
  arguments.Add("--allow_host", gateway_.access.allowed_hosts,
                "A proxy's name to answer to, as in *.example.com; may be repeated");
  arguments.Add("--token", gateway_.access.token,
                "Ask clients for this, or for $TRACEZOOM_TOKEN; off loopback one is made up");
  arguments.Add("--no_token", no_token_, "Ask for no token, even off loopback");
  arguments.Add("--tls_cert", server_.tls_certificate,
                "Speak TLS, with this PEM certificate chain");
  arguments.Add("--tls_key", server_.tls_key, "Its key, unless that is in the same file");
  arguments.Add("--read_only", gateway_.access.read_only, "Start no capture");
  arguments.Add("--xprof_static", xprof_static_,
                "Serve XProf's page at /, from this folder of your XProf installation");
  arguments.Add("--merge", merge_, "Serve every trace in and below the paths as one run");
  DeclareClockFlags(arguments, clocks_);
  arguments.Add("--background", in_background_, "Return once it is serving");
  arguments.Add("--cache_mb", cache_mb_, Catalog::kMinCacheBytes >> 20, 1 << 24,
                "Memory for all caches together");
  index_flags_.Declare(arguments);
}

std::string Serving::GivenToken() const {
  const char* inherited = std::getenv("TRACEZOOM_TOKEN");
  return gateway_.access.token.empty() && inherited != nullptr ? inherited : gateway_.access.token;
}

GatewayOptions Serving::SettleGateway() const {
  GatewayOptions gateway = gateway_;
  AccessOptions& access = gateway.access;
  access.token = no_token_ ? "" : ChooseToken(host_, GivenToken());
  access.is_loopback = IsLoopback(host_);
  access.is_tls = !server_.tls_certificate.empty();
  return gateway;
}

absl::Status Serving::Serve(const std::vector<std::string>& paths) const {
  std::optional<BackgroundProcess> background;
  if (in_background_) {
    TZ_ASSIGN_OR_RETURN(BackgroundProcess process, BackgroundProcess::Fork());
    background.emplace(std::move(process));
  }
  const StopSignals stop_signals;

  const GatewayOptions gateway = SettleGateway();
  Catalog::Options cataloguing{.paths = paths,
                               .opening = {.indexing = index_options(), .clocks = clocks_},
                               .merges = merge_};
  cataloguing.LimitCaches(static_cast<size_t>(cache_mb_) << 20);
  Catalog catalog(std::move(cataloguing));
  Router router;
  AddApiRoutes(catalog, router);
  AddViewerRoutes(router);
  AddXProfRoutes(catalog, router);
  RequestMetrics metrics;
  AddMetricsRoute(metrics, catalog, router);
  if (!xprof_static_.empty()) {
    TZ_RETURN_IF_ERROR(InContext("--xprof_static", AddXProfPage(xprof_static_, router)));
  }
  // After every route that is about runs.
  LiveServices::Options live_options = live_flags_.Options(paths, host_, gateway.access.read_only);
  live_options.index = index_options();
  TZ_ASSIGN_OR_RETURN(const auto live, LiveServices::Start(live_options, catalog, router));
  TZ_ASSIGN_OR_RETURN(
      const auto server, Listen(host_, static_cast<int>(port_), server_, [&](HttpRequest request) {
        return metrics.Measure(
            [&] { return PassThroughGateway(std::move(request), gateway, router); });
      }));

  const api::Runs runs = catalog.List();
  if (runs.has_message() && !live_options.master) PrintWarning(runs.message());
  // A token that the user chose stays out of the logs.
  const bool shows_token = !gateway.access.token.empty() && GivenToken().empty();
  Print(absl::StrCat("Serving ", Counted(runs.runs_size(), "run"), " at ",
                     Url(host_, server->port(), gateway),
                     shows_token ? "?token=" + gateway.access.token : "", "\n"));
  if (const std::optional<int> port = live->grpc_port()) {
    Print(absl::StrCat("Serving ProfileAnalysis at ", Address{host_, *port}.ToString(), "\n"));
  }
  TZ_RETURN_IF_ERROR(FlushOutput());
  if (background) TZ_RETURN_IF_ERROR(LeaveTerminal(*background));

  stop_signals.Await();
  stop_signals.Release();
  live->Stop();
  catalog.Stop();
  return absl::OkStatus();
}

}  // namespace tracezoom
