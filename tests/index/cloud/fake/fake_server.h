#ifndef TRACEZOOM_TESTS_INDEX_CLOUD_FAKE_FAKE_SERVER_H_
#define TRACEZOOM_TESTS_INDEX_CLOUD_FAKE_FAKE_SERVER_H_

#include <functional>
#include <memory>
#include <string>

#include "index/storage/cloud/http.h"

namespace tracezoom::cloud {

// An HTTP server on a free loopback port, which handles one request at a time.
class FakeServer {
 public:
  struct Request {
    std::string method;
    std::string path;  // Decoded.
    HttpFields query;  // With the fields of a form.
    HttpFields headers;
    std::string body;
    int client_port;
  };
  struct Reply {
    int status = 200;
    std::string body;
    HttpFields headers;
    bool is_cut = false;  // The connection breaks before the body is whole.
  };
  using Handler = std::function<Reply(Request&)>;

  explicit FakeServer(Handler handler);
  ~FakeServer();

  // Without a scheme.
  const std::string& address() const { return address_; }
  std::string url() const { return "http://" + address_; }
  // Each request waits this long first, side by side with the others.
  void SetDelay(absl::Duration delay);

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string address_;
};

}  // namespace tracezoom::cloud

#endif  // TRACEZOOM_TESTS_INDEX_CLOUD_FAKE_FAKE_SERVER_H_
