#ifndef TRACEZOOM_QUERY_XPROF_EVENT_SINK_H_
#define TRACEZOOM_QUERY_XPROF_EVENT_SINK_H_

#include <cstdint>
#include <optional>

#include "query/xprof/flow_binder.h"

namespace tracezoom {

// Takes the events of an answer, and writes them in one of XProf's two forms. Not thread-safe.
class XProfEventSink {
 public:
  virtual ~XProfEventSink() = default;

  virtual bool with_args() const = 0;

  // After an answer that `is_complete` the page asks for no more when it zooms.
  virtual absl::Status Begin(bool is_complete) = 0;
  // Fastest when the slices of a track come together. A parent must come before its children.
  virtual absl::Status WriteSlice(const Piece& piece, const Track& track, uint32_t row,
                                  const Slice& slice, std::optional<FlowBinding> flow) = 0;
  absl::Status WriteSlice(const Piece& piece, const Track& track, uint32_t row,
                          const Slice& slice) {
    return WriteSlice(piece, track, row, slice, std::nullopt);
  }
  // A counter's samples must come together, and in order.
  virtual absl::Status WriteSample(const Track& track, const Sample& sample) = 0;
  virtual absl::Status Finish() = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_XPROF_EVENT_SINK_H_
