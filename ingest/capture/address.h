#ifndef TRACEZOOM_INGEST_CAPTURE_ADDRESS_H_
#define TRACEZOOM_INGEST_CAPTURE_ADDRESS_H_

#include <string>
#include <vector>

#include "index/base/status.h"

namespace tracezoom {

inline constexpr int kProfilerPort = 8466;

// Where a profiler or a master listens.
struct Address {
  std::string host;  // A name, or an IP address without brackets.
  int port = kProfilerPort;

  std::string ToString() const;
  // What the host's files are named for, as in "localhost_8466".
  std::string FileStem() const;

  bool operator==(const Address&) const = default;
};

// Reads [grpc://]HOST[:PORT]. Nothing else passes, so that the text cannot choose one of gRPC's
// other transports.
absl::StatusOr<Address> ParseAddress(absl::string_view text);

// Reads a list with commas between, and leaves out repeats.
absl::StatusOr<std::vector<Address>> ParseAddresses(absl::string_view list);

// The same for TPUs, whose address is usually given with the port that runs programs, 8470, in
// place of the profiler's.
absl::StatusOr<std::vector<Address>> ParseTpuAddresses(absl::string_view list);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_CAPTURE_ADDRESS_H_
