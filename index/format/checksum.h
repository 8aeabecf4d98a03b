#ifndef TRACEZOOM_INDEX_FORMAT_CHECKSUM_H_
#define TRACEZOOM_INDEX_FORMAT_CHECKSUM_H_

#include <cstdint>
#include <memory>

#include "absl/strings/string_view.h"

struct XXH3_state_s;

namespace tracezoom {

// The 64-bit XXH3 of bytes that come in parts. Not thread-safe.
class Checksum {
 public:
  Checksum();

  void Add(absl::string_view bytes);
  uint64_t value() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_CHECKSUM_H_
