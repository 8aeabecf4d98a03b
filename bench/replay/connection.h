#ifndef TRACEZOOM_BENCH_REPLAY_CONNECTION_H_
#define TRACEZOOM_BENCH_REPLAY_CONNECTION_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "index/base/status.h"

namespace tracezoom {

// One kept-alive HTTP connection that does as little as it can for each request, since it may share
// its cores with the server. It uses no proxy and follows no redirect. Not thread-safe.
class BenchConnection {
 public:
  // Any parameters in `url` go with every request. `headers` are as "Name: value".
  BenchConnection(const std::string& url, const std::vector<std::string>& headers);
  ~BenchConnection();

  // Gives the size of the body as it was sent. `query` is encoded already. The status 202 is
  // kAborted, 404 is kNotFound, and any other but 200 is an error too.
  absl::StatusOr<uint64_t> Get(absl::string_view path, absl::string_view query);
  // The last answer, decompressed.
  absl::StatusOr<std::string> Body() const;

 private:
  struct Handle;

  std::string base_;
  std::string base_query_;
  std::string body_;
  std::unique_ptr<Handle> handle_;
};

// "&NAME=VALUE", encoded.
std::string QueryParameter(absl::string_view name, absl::string_view value);

// `url` without a password or parameters, which may be secret.
std::string PublicUrl(absl::string_view url);

}  // namespace tracezoom

#endif  // TRACEZOOM_BENCH_REPLAY_CONNECTION_H_
