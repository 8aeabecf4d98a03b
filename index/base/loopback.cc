#include "index/base/loopback.h"

#include <arpa/inet.h>

#include <string>

#include "absl/strings/ascii.h"

namespace tracezoom {

bool IsLoopback(absl::string_view host) {
  const std::string name = absl::AsciiStrToLower(host);
  if (in_addr v4; inet_pton(AF_INET, name.c_str(), &v4) == 1) {
    return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  }
  if (in6_addr v6; inet_pton(AF_INET6, name.c_str(), &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
  return name == "localhost";
}

}  // namespace tracezoom
