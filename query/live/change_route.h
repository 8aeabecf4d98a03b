#ifndef TRACEZOOM_QUERY_LIVE_CHANGE_ROUTE_H_
#define TRACEZOOM_QUERY_LIVE_CHANGE_ROUTE_H_

#include <cstdint>
#include <functional>
#include <stop_token>

#include "query/http/router.h"

namespace tracezoom {

// GET /api/v1/changes, a long poll: it answers once `revision` gives something other than the
// parameter `after`, or after `timeout_ms`, or when `stop` is requested. `revision` must be cheap.
void AddChangeRoute(std::function<uint64_t()> revision, std::stop_token stop, Router& router);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_LIVE_CHANGE_ROUTE_H_
