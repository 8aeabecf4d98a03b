#ifndef TRACEZOOM_INDEX_BASE_LOOPBACK_H_
#define TRACEZOOM_INDEX_BASE_LOOPBACK_H_

#include "absl/strings/string_view.h"

namespace tracezoom {

// Whether `host`, a name or an address without a port, can only mean this machine.
bool IsLoopback(absl::string_view host);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_BASE_LOOPBACK_H_
