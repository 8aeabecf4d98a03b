#include "index/format/checksum.h"

#include <xxhash.h>

namespace tracezoom {

Checksum::Checksum() : state_(XXH3_createState(), [](XXH3_state_t* s) { XXH3_freeState(s); }) {
  XXH3_64bits_reset(state_.get());
}

void Checksum::Add(absl::string_view bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
}

uint64_t Checksum::value() const { return XXH3_64bits_digest(state_.get()); }

}  // namespace tracezoom
