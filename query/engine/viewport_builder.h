#ifndef TRACEZOOM_QUERY_ENGINE_VIEWPORT_BUILDER_H_
#define TRACEZOOM_QUERY_ENGINE_VIEWPORT_BUILDER_H_

#include <cstddef>
#include <span>

#include "query/engine/allowance.h"
#include "query/engine/viewport.h"

namespace tracezoom {

// One try at a viewport, for BuildWithinAllowance(). `gather_limit` is for RowItemReader. If it
// proves too low, it is raised and another try is asked for.
absl::StatusOr<api::Viewport> BuildViewport(std::span<const Track* const> tracks,
                                            const ViewportRequest& request, const Window& window,
                                            const QueryContext& context, Allowance& allowance,
                                            size_t& gather_limit);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ENGINE_VIEWPORT_BUILDER_H_
