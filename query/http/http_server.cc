#include "query/http/http_server.h"

#include <httplib.h>
#include <sys/socket.h>

#include <atomic>
#include <cerrno>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "query/http/hangup.h"

namespace tracezoom {
namespace {

// cpp-httplib gives each open connection a thread, and a browser opens six.
constexpr size_t kConnectionThreads = 192;
constexpr size_t kMaxBodyBytes = 1 << 20;

HttpRequest Translate(const httplib::Request& in) {
  HttpRequest request{.method = in.method == "HEAD" ? "GET" : in.method,
                      .path = in.path,
                      .parameters = Parameters({in.params.begin(), in.params.end()}),
                      .body = in.body};
  for (const auto& [name, value] : in.headers) request.headers[absl::AsciiStrToLower(name)] = value;
  return request;
}

void Translate(HttpResponse response, httplib::Response& out) {
  out.status = response.status;
  for (const auto& [name, value] : response.headers) out.set_header(name, value);
  if (!response.stream) {
    out.set_header("Content-Type", response.content_type);
    out.body = std::move(response.body);
    return;
  }
  out.set_chunked_content_provider(response.content_type, [stream = std::move(response.stream)](
                                                              size_t, httplib::DataSink& sink) {
    const absl::Status status = stream([&](absl::string_view bytes) {
      // To cpp-httplib an empty write is the end.
      return bytes.empty() || sink.write(bytes.data(), bytes.size())
                 ? absl::OkStatus()
                 : absl::CancelledError("the client has gone");
    });
    if (status.ok()) sink.done();
    return status.ok();
  });
}

class HttplibServer : public HttpServer {
 public:
  explicit HttplibServer(Handler handler) : handler_(std::move(handler)) {
    // The library is compiled already, so its macros would change nothing.
    server_.new_task_queue = [] { return new httplib::ThreadPool(kConnectionThreads); };
    server_.set_tcp_nodelay(true);  // Or else each answer on a reused connection waits 40 ms.
    server_.set_keep_alive_max_count(std::numeric_limits<int>::max());
    server_.set_keep_alive_timeout(2);
    server_.set_payload_max_length(kMaxBodyBytes);
    // Its default, SO_REUSEPORT, would let two servers share a port without a word.
    server_.set_socket_options([this](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      listener_ = socket;
    });

    const auto handle = [this](const httplib::Request& in, httplib::Response& out) {
      HttpRequest request = Translate(in);
      request.is_abandoned = WatchForHangup(in.remote_addr, in.remote_port, port_);
      // The request is the library's own variable. With these it would compress and cut the answer.
      auto& changeable = const_cast<httplib::Request&>(in);
      changeable.headers.erase("Accept-Encoding");
      changeable.ranges.clear();
      Translate(handler_(std::move(request)), out);
    };
    // Its routes are std::regex, which is slow, so only requests with a body go that way.
    server_.set_pre_routing_handler([handle](const httplib::Request& in, httplib::Response& out) {
      using Verdict = httplib::Server::HandlerResponse;
      const bool has_body = in.has_header("Content-Length") || in.has_header("Transfer-Encoding");
      if (has_body && (in.method == "POST" || in.method == "DELETE")) return Verdict::Unhandled;
      handle(in, out);
      return Verdict::Handled;
    });
    server_.Post(".*", handle);
    server_.Delete(".*", handle);
    server_.set_error_handler([](const httplib::Request&, httplib::Response& out) {
      if (!out.body.empty()) return;
      const bool is_large = out.status == 413 || out.status == 414;
      Translate(ErrorResponse(out.status, is_large ? "the request is too large"
                                                   : "the request could not be understood"),
                out);
    });
  }

  ~HttplibServer() override {
    server_.stop();
    if (thread_.joinable()) thread_.join();
  }

  absl::Status Listen(const std::string& host, int port) {
    errno = 0;
    port_ = port == 0 ? server_.bind_to_any_port(host) : port;
    if (port_ < 0 || (port != 0 && !server_.bind_to_port(host, port))) {
      const std::string address = absl::StrCat(host, ":", port);
      if (errno == EADDRINUSE) {
        return absl::AlreadyExistsError(
            absl::StrCat(address, " is in use. Choose another --port."));
      }
      if (errno == 0) errno = EADDRNOTAVAIL;
      return ErrnoError("listen on", address);
    }
    listen(listener_, SOMAXCONN);  // The library's backlog is 5.
    thread_ = std::thread([this] {
      server_.listen_after_bind();
      has_ended_ = true;
    });
    // Until then stop() would do nothing.
    while (!server_.is_running() && !has_ended_) std::this_thread::yield();
    return absl::OkStatus();
  }

  int port() const override { return port_; }

 private:
  const Handler handler_;
  httplib::Server server_;
  int listener_ = -1;
  int port_ = 0;
  std::atomic<bool> has_ended_ = false;
  std::thread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const std::string& host, int port,
                                                              Handler handler) {
  auto server = std::make_unique<HttplibServer>(std::move(handler));
  TZ_RETURN_IF_ERROR(server->Listen(host, port));
  return server;
}

}  // namespace tracezoom
