#include "query/http/hangup.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>

#include "absl/strings/numbers.h"

// cpp-httplib 0.11 gives a handler neither its socket nor word of a hangup, so the socket is found
// among the process's descriptors by its two ends. Only requests that take a while pay for that.

namespace tracezoom {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kBetweenLooks = std::chrono::milliseconds(20);

struct Endpoint {
  std::string address;
  int port = -1;

  bool operator==(const Endpoint&) const = default;
};

// `ask` is getsockname or getpeername.
Endpoint EndpointOf(int descriptor, int (*ask)(int, sockaddr*, socklen_t*)) {
  sockaddr_storage storage{};
  auto* const address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof storage;
  char host[NI_MAXHOST];
  char service[NI_MAXSERV];
  int port = 0;
  const bool is_known = ask(descriptor, address, &size) == 0 &&
                        getnameinfo(address, size, host, sizeof host, service, sizeof service,
                                    NI_NUMERICHOST | NI_NUMERICSERV) == 0 &&
                        absl::SimpleAtoi(service, &port);
  return is_known ? Endpoint{host, port} : Endpoint{};
}

class HangupWatch {
 public:
  HangupWatch(Endpoint client, int local_port)
      : client_(std::move(client)), local_port_(local_port) {}

  bool HasHungUp() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && !has_hung_up_ && Clock::now() >= next_look_) {
      has_hung_up_ = Look();
      next_look_ = Clock::now() + kBetweenLooks;
    }
    return has_hung_up_;
  }

 private:
  bool Look() {
    if (!socket_) {
      std::error_code error;
      socket_ = FindSocket(error);
      if (error) return false;
    }
    // A connection that was reset has no peer any more, and so is not found.
    if (!socket_) return true;
    pollfd watched{.fd = *socket_, .events = POLLRDHUP};
    return poll(&watched, 1, 0) > 0;
  }

  std::optional<int> FindSocket(std::error_code& error) const {
    std::filesystem::directory_iterator entry("/dev/fd", error);
    for (; !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
      int descriptor = 0;
      if (absl::SimpleAtoi(entry->path().filename().string(), &descriptor) &&
          EndpointOf(descriptor, getpeername) == client_ &&
          EndpointOf(descriptor, getsockname).port == local_port_) {
        return descriptor;
      }
    }
    return std::nullopt;
  }

  const Endpoint client_;
  const int local_port_;
  std::atomic<bool> has_hung_up_ = false;
  std::mutex mutex_;
  Clock::time_point next_look_ = Clock::now() + kBetweenLooks;
  std::optional<int> socket_;
};

}  // namespace

std::function<bool()> WatchForHangup(std::string address, int port, int local_port) {
  return [watch = std::make_shared<HangupWatch>(Endpoint{std::move(address), port}, local_port)] {
    return watch->HasHungUp();
  };
}

}  // namespace tracezoom
