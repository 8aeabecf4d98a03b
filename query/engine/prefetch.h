#ifndef TRACEZOOM_QUERY_ENGINE_PREFETCH_H_
#define TRACEZOOM_QUERY_ENGINE_PREFETCH_H_

#include <span>

#include "query/engine/viewport.h"

namespace tracezoom {

inline const RowChoice& RowsOf(const ViewportRequest& request, const Track& track) {
  const auto own = request.rows_by_track.find(track.id);
  return own == request.rows_by_track.end() ? request.rows : own->second;
}

// Brings what a viewport needs from a bucket into the caches, many rows at once, so that it waits
// for a few round trips and not for a few in each row. For a long live run, summarises its groups
// of pieces. Does nothing for other local indexes. Errors are left for the viewport to meet.
void PrefetchViewport(std::span<const Track* const> tracks, const ViewportRequest& request,
                      const Window& window);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ENGINE_PREFETCH_H_
