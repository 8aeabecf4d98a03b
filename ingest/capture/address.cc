#include "ingest/capture/address.h"

#include <arpa/inet.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tracezoom {
namespace {

constexpr int kTpuProgramPort = 8470;
// The most that leaves room in a file's name for the port and the suffixes.
constexpr size_t kMaxHostChars = 200;

bool IsIpv6(absl::string_view host) {
  in6_addr parsed;
  return inet_pton(AF_INET6, std::string(host).c_str(), &parsed) == 1;
}

bool IsHostName(absl::string_view host) {
  return !host.empty() && host.size() <= kMaxHostChars && absl::ascii_isalnum(host[0]) &&
         std::ranges::all_of(host, [](char c) {
           return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
         });
}

absl::StatusOr<std::vector<Address>> ParseList(absl::string_view list, bool of_tpus) {
  std::vector<Address> addresses;
  for (const absl::string_view text : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    TZ_ASSIGN_OR_RETURN(Address address, ParseAddress(text));
    if (of_tpus && address.port == kTpuProgramPort) address.port = kProfilerPort;
    if (std::ranges::find(addresses, address) == addresses.end()) addresses.push_back(address);
  }
  return addresses;
}

}  // namespace

std::string Address::ToString() const {
  return IsIpv6(host) ? absl::StrCat("[", host, "]:", port) : absl::StrCat(host, ":", port);
}

std::string Address::FileStem() const {
  return absl::StrCat(absl::StrReplaceAll(host, {{":", "_"}}), "_", port);
}

absl::StatusOr<Address> ParseAddress(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  absl::string_view host = absl::StripSuffix(absl::StripPrefix(text, "grpc://"), "/");
  Address address;
  bool is_valid = true;
  if (const size_t colon = host.rfind(':');
      colon != absl::string_view::npos && !IsIpv6(host) && host.back() != ']') {
    is_valid = absl::SimpleAtoi(host.substr(colon + 1), &address.port) && address.port > 0 &&
               address.port < 65536;
    host = host.substr(0, colon);
  }
  if (absl::StartsWith(host, "[") && absl::EndsWith(host, "]")) {
    host = host.substr(1, host.size() - 2);
  }
  address.host = std::string(host);
  if (is_valid && (IsHostName(host) || (IsIpv6(host) && !absl::StrContains(host, '\0')))) {
    return address;
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "\"", absl::CHexEscape(text), "\" is not an address. Write HOST or HOST:PORT, as in ",
      "localhost:", kProfilerPort, "."));
}

absl::StatusOr<std::vector<Address>> ParseAddresses(absl::string_view list) {
  return ParseList(list, /*of_tpus=*/false);
}

absl::StatusOr<std::vector<Address>> ParseTpuAddresses(absl::string_view list) {
  return ParseList(list, /*of_tpus=*/true);
}

}  // namespace tracezoom
