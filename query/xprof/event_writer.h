#ifndef TRACEZOOM_QUERY_XPROF_EVENT_WRITER_H_
#define TRACEZOOM_QUERY_XPROF_EVENT_WRITER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "query/xprof/event_names.h"
#include "query/xprof/event_sink.h"
#include "query/xprof/page_layout.h"

namespace tracezoom {

// Writes Trace Event JSON in XProf's dialect.
class XProfEventWriter : public XProfEventSink {
 public:
  XProfEventWriter(const PageLayout& layout, bool with_args, const Output& output)
      : layout_(layout), with_args_(with_args), output_(output) {}

  using XProfEventSink::WriteSlice;

  bool with_args() const override { return with_args_; }
  absl::Status Begin(bool is_complete) override;
  absl::Status WriteSlice(const Piece& piece, const Track& track, uint32_t row, const Slice& slice,
                          std::optional<FlowBinding> flow) override;
  absl::Status WriteSample(const Track& track, const Sample& sample) override;
  absl::Status Finish() override;

 private:
  void EnterRow(const Piece& piece, const Track& track, uint32_t row);
  void EndCounter();

  const PageLayout& layout_;
  const bool with_args_;
  const Output& output_;
  JsonWriter json_;
  uint64_t events_ = 0;
  uint64_t samples_ = 0;
  const Track* counter_ = nullptr;  // The one whose entries are open.

  // Of the row in hand.
  const Piece* piece_ = nullptr;
  const Track* track_ = nullptr;
  const stored::Track* stored_ = nullptr;
  uint32_t row_ = 0;
  std::string event_head_;
  WidePicos shift_ = 0;
  std::optional<EventNames> names_;
  std::optional<ArgsReader> args_reader_;
  std::vector<Arg> args_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_XPROF_EVENT_WRITER_H_
