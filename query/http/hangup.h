#ifndef TRACEZOOM_QUERY_HTTP_HANGUP_H_
#define TRACEZOOM_QUERY_HTTP_HANGUP_H_

#include <functional>
#include <string>

namespace tracezoom {

// Makes a test of whether the client at that numeric address has closed its connection to this
// process's `local_port`. The test is cheap and thread-safe, and may lag by 20 ms. It is valid for
// as long as the server keeps the connection open.
std::function<bool()> WatchForHangup(std::string address, int port, int local_port);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_HTTP_HANGUP_H_
