#ifndef TRACEZOOM_CLI_SERVING_H_
#define TRACEZOOM_CLI_SERVING_H_

#include <string>
#include <vector>

#include "cli/clock_flags.h"
#include "cli/index_flags.h"
#include "cli/live_flags.h"
#include "query/http/gateway.h"
#include "query/http/server_options.h"

namespace tracezoom {

// The server, with the flags that `serve` and `demo` share.
class Serving {
 public:
  void Declare(Arguments& arguments);
  // Those that only `serve` has.
  void DeclareLive(Arguments& arguments) { live_flags_.Declare(arguments); }
  absl::Status CheckLive() const { return live_flags_.Check(gateway_.access.read_only); }
  IndexOptions index_options() const { return index_flags_.options(); }

  // Serves until SIGINT or SIGTERM. Call it before any thread has been started.
  absl::Status Serve(const std::vector<std::string>& paths) const;

 private:
  std::string GivenToken() const;
  // With what follows from the flags filled in.
  GatewayOptions SettleGateway() const;

  std::string host_ = "127.0.0.1";
  int64_t port_ = -1;
  std::string xprof_static_;
  bool merge_ = false;
  ClockOptions clocks_;
  GatewayOptions gateway_;
  ServerOptions server_;
  int64_t cache_mb_ = 320;
  bool no_token_ = false;
  bool in_background_ = false;
  IndexFlags index_flags_;
  LiveFlags live_flags_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_CLI_SERVING_H_
