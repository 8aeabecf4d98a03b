#ifndef TRACEZOOM_QUERY_LIVE_CAPTURE_ROUTES_H_
#define TRACEZOOM_QUERY_LIVE_CAPTURE_ROUTES_H_

#include "query/catalog/catalog.h"
#include "query/http/router.h"
#include "query/live/capture_desk.h"

namespace tracezoom {

// /api/v1/captures and what lies below it, and XProf's /capture_profile. They dial out, and count
// on the gateway to keep other sites' pages away. `desk` and `catalog` must outlive `router`.
void AddCaptureRoutes(CaptureDesk& desk, Catalog& catalog, Router& router);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_LIVE_CAPTURE_ROUTES_H_
