#include "index/base/fingerprint.h"

#include <xxhash.h>

namespace tracezoom {

Fingerprint Fingerprint::Of(std::initializer_list<absl::string_view> parts) {
  Fingerprint result;
  for (const absl::string_view part : parts) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(part.data(), part.size(), result.low);
    result = {.high = (result.high * 0x9e3779b97f4a7c15) ^ hash.high64, .low = hash.low64};
  }
  return result;
}

}  // namespace tracezoom
