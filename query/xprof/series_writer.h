#ifndef TRACEZOOM_QUERY_XPROF_SERIES_WRITER_H_
#define TRACEZOOM_QUERY_XPROF_SERIES_WRITER_H_

#include <string>

#include "proto/xprof_trace.pb.h"
#include "query/xprof/event_names.h"
#include "query/xprof/event_sink.h"
#include "query/xprof/page_layout.h"

namespace tracezoom {

// Writes an xprof::TraceDataResponse, not yet compressed. It does so in small parts, since messages
// that follow one another are read as one.
class XProfSeriesWriter : public XProfEventSink {
 public:
  // Beyond what an XProfEventWriter holds.
  static constexpr size_t kMemoryBytes = size_t{2} << 20;

  XProfSeriesWriter(const PageLayout& layout, const Output& output)
      : layout_(layout), output_(output) {}

  bool with_args() const override { return false; }
  absl::Status Begin(bool is_complete) override;
  absl::Status WriteSlice(const Piece& piece, const Track& track, uint32_t row, const Slice& slice,
                          std::optional<FlowBinding> flow) override;
  absl::Status WriteSample(const Track& track, const Sample& sample) override;
  absl::Status Finish() override;

 private:
  absl::Status NameThreads(const Track& track, uint32_t& position);
  // Adds an event to the series in hand, or to a new one if that is another's or has passed `time`.
  xprof::Series::Event& AddEvent(const Track& track, uint32_t row, Picos time);
  uint32_t Intern(const std::string& text);
  absl::Status FlushIfLarge();

  const PageLayout& layout_;
  const Output& output_;
  xprof::TraceDataResponse part_;
  size_t part_bytes_ = 0;  // Roughly, in memory.

  absl::flat_hash_map<std::string, uint32_t> interned_;  // Some of the strings so far.
  size_t interned_bytes_ = 0;
  uint32_t string_count_ = 0;

  // The series in hand, which is in `part_`.
  xprof::Series* series_ = nullptr;
  const Track* track_ = nullptr;
  uint32_t row_ = 0;
  Picos last_time_ = 0;

  // Of the last slice.
  const Piece* piece_ = nullptr;
  const stored::Track* stored_ = nullptr;
  std::optional<EventNames> names_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_XPROF_SERIES_WRITER_H_
