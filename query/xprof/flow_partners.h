#ifndef TRACEZOOM_QUERY_XPROF_FLOW_PARTNERS_H_
#define TRACEZOOM_QUERY_XPROF_FLOW_PARTNERS_H_

#include <vector>

#include "query/xprof/thinning.h"

namespace tracezoom {

// Adds to `chosen`, with their ancestors, the slices in `window` that have an arrow to or from one
// that is wide enough to click on another track. Otherwise a long kernel would come without its
// short launch, and the page, which keeps the first copy of an event, would never draw that arrow.
// Afterwards a parent still comes before its children.
absl::Status AddFlowPartners(const Window& window, int level, std::vector<ChosenSlice>& chosen);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_XPROF_FLOW_PARTNERS_H_
