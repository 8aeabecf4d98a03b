#ifndef TRACEZOOM_INDEX_BASE_FINGERPRINT_H_
#define TRACEZOOM_INDEX_BASE_FINGERPRINT_H_

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <utility>

#include "absl/strings/string_view.h"

namespace tracezoom {

// 128 bits that stand for some strings, the same in every process. Among a trillion fingerprints
// the chance of any collision is about 10^-15, so they are compared in place of the strings.
struct Fingerprint {
  uint64_t high = 0;
  uint64_t low = 0;

  static Fingerprint Of(std::initializer_list<absl::string_view> parts);

  auto operator<=>(const Fingerprint&) const = default;
  template <typename H>
  friend H AbslHashValue(H state, const Fingerprint& fingerprint) {
    return H::combine(std::move(state), fingerprint.low);
  }
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_BASE_FINGERPRINT_H_
