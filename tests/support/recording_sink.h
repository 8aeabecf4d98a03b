#ifndef TRACEZOOM_TESTS_SUPPORT_RECORDING_SINK_H_
#define TRACEZOOM_TESTS_SUPPORT_RECORDING_SINK_H_

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "index/model/event_sink.h"

namespace tracezoom {

// Keeps what a reader sends, in input order and with every ref spelt out, so that two readings can
// be compared whatever their batches were.
class RecordingSink : public EventSink {
 public:
  using TrackKey = std::pair<std::string, std::string>;  // Its process's key, and its own.

  struct Link {
    MatchKey key;
    FlowRole role;
    bool is_implied;
    bool operator==(const Link&) const = default;
  };
  struct Span {
    EventBatch::SpanType type;
    TrackKey track;
    std::string name;
    std::string category;
    WidePicos time;
    Picos duration;
    uint64_t offset;
    bool is_annotation;
    // The label's and its own, as "TYPE:TEXT". The types: int, uint, double, string, bytes, json.
    std::map<std::string, std::string> args;
    std::optional<MatchKey> async_key;
    std::vector<Link> links;
    bool operator==(const Span&) const = default;
  };
  struct Sample {
    TrackKey track;
    WidePicos time;
    std::string value;  // As text, so that NaN equals NaN.
    bool operator==(const Sample&) const = default;
  };
  struct Point {
    TrackKey track;
    WidePicos time;
    MatchKey key;
    FlowRole role;
    uint32_t binding;
    bool operator==(const Point&) const = default;
  };
  struct Step {
    std::string name;
    WidePicos time;
    Picos duration;
    bool operator==(const Step&) const = default;
  };

  absl::StatusOr<Admission> Admit(const EventBatch& batch) override;
  absl::Status Write(const EventBatch&, const Admission&) override { return absl::OkStatus(); }

  std::map<std::string, ProcessDescription> processes;
  std::map<TrackKey, TrackDescription> tracks;
  std::vector<Span> spans;
  std::vector<Sample> samples;
  std::vector<Point> points;
  std::vector<Step> steps;
  Diagnostics diagnostics;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_TESTS_SUPPORT_RECORDING_SINK_H_
