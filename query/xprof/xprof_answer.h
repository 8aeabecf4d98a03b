// What XProf's trace viewer gets for a request, whether that came by HTTP or by gRPC.

#ifndef TRACEZOOM_QUERY_XPROF_XPROF_ANSWER_H_
#define TRACEZOOM_QUERY_XPROF_XPROF_ANSWER_H_

#include <optional>

#include "query/xprof/page_layout.h"
#include "query/xprof/request.h"

namespace tracezoom {

// An answer that has been checked, and is yet to be written. It must not outlive its run.
//
//   TZ_ASSIGN_OR_RETURN(const XProfAnswer answer, XProfAnswer::Plan(run, tool, parameters));
//   TZ_RETURN_IF_ERROR(answer.Write(output));
class XProfAnswer {
 public:
  // `parameters` choose the hosts too, by "host" or "hosts"; by default all. NotFound or
  // InvalidArgument names what is wrong with the request.
  static absl::StatusOr<XProfAnswer> Plan(const Run& run, absl::string_view tool,
                                          const XProfParameters& parameters);

  // Whether the answer may grow with the trace, and so is best not held in memory.
  bool is_unbounded() const;

  // Trace Event JSON. It fails only if `output` does, or the index is damaged.
  absl::Status Write(const Output& output) const;

 private:
  explicit XProfAnswer(XProfRequest request)
      : request_(std::move(request)), layout_(request_.hosts) {}

  bool IsThinned() const;

  XProfRequest request_;
  PageLayout layout_;
  std::optional<RunSlice> described_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_XPROF_XPROF_ANSWER_H_
