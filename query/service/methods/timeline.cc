// The methods that a viewer of the timeline needs.

#include "query/engine/overview.h"
#include "query/engine/slice_details.h"
#include "query/service/methods/conversions.h"
#include "query/service/methods/functions.h"

namespace tracezoom {

absl::StatusOr<Reply> Respond(const api::InfoRequest& request, const MethodContext& context) {
  return Reply::Of(DescribeRun(context.run(), ToScope(request.tracks())));
}

absl::StatusOr<Reply> Respond(const api::TracksRequest& request, const MethodContext& context) {
  return Reply::Of(ListTracksLazily(context.run(), ToScope(request.tracks()), request.offset(),
                                    request.limit()));
}

absl::StatusOr<Reply> Respond(const api::ViewportRequest& request, const MethodContext& context) {
  TZ_ASSIGN_OR_RETURN(const ViewportRequest viewport, ToViewportRequest(request));
  return Reply::Of(QueryViewport(context.run(), viewport, context.query));
}

absl::StatusOr<Reply> Respond(const api::SliceRequest& request, const MethodContext& context) {
  return Reply::Of(QuerySlice(context.run(), static_cast<SliceId>(request.id()), context.query));
}

}  // namespace tracezoom
