// What can be shown of a trace while it is being read: its tracks, and roughly when each is busy.

#ifndef TRACEZOOM_INGEST_INDEXING_SKETCH_H_
#define TRACEZOOM_INGEST_INDEXING_SKETCH_H_

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/synchronization/mutex.h"
#include "index/model/event_sink.h"
#include "proto/manifest.pb.h"

namespace tracezoom {

// Its size is bounded, whatever the trace's. Thread-safe.
class Sketch {
 public:
  static constexpr size_t kMaxSketchedTracks = 1024;  // Later ones are left out.
  static constexpr size_t kMaxStretches = 512;        // In a track.

  // A start and an end, both within slices. The gaps that it spans are the shortest of its track.
  using Stretch = std::pair<Picos, Picos>;

  struct Picture {
    // That of an index with the tracks so far, each with one row and no event.
    stored::Manifest manifest;
    // Both by TrackNumber. A track keeps its number from one picture to the next.
    std::vector<std::vector<Stretch>> stretches;
    std::vector<std::string> track_keys;
  };

  // Batches may come in any order.
  void Add(const EventBatch& batch);
  // See SourceFacts, which a reader gives only at its end.
  void SetBaseTime(WidePicos base_time);
  std::optional<WidePicos> base_time() const;

  // `assumed_base_time` stands in for one that has not been set.
  Picture Draw(WidePicos assumed_base_time) const;

 private:
  // A stretch in the trace's own times.
  struct Span {
    WidePicos start;
    WidePicos end;
    uint64_t events;
  };
  struct Track {
    TrackDescription description;
    std::vector<Span> spans;  // In any order, and they may overlap.
    WidePicos bridged_gap = 0;
  };

  // Sorts the spans, and joins them across the shortest gaps until there are at most `most`.
  static void Compact(Track& track, size_t most);
  Track* Describe(const TrackDescription& description) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  mutable absl::Mutex mutex_;
  std::map<std::string, ProcessDescription> processes_ ABSL_GUARDED_BY(mutex_);
  std::map<std::pair<std::string, std::string>, size_t> numbers_ ABSL_GUARDED_BY(mutex_);
  std::vector<Track> tracks_ ABSL_GUARDED_BY(mutex_);
  std::optional<WidePicos> base_time_ ABSL_GUARDED_BY(mutex_);
};

// Passes a reader's events on, and adds them to a sketch if there is one.
class SketchingSink : public EventSink {
 public:
  SketchingSink(Sketch* sketch, EventSink& next) : sketch_(sketch), next_(next) {}

  absl::StatusOr<Admission> Admit(const EventBatch& batch) override { return next_.Admit(batch); }
  absl::Status Write(const EventBatch& batch, const Admission& admission) override {
    if (sketch_ != nullptr) sketch_->Add(batch);
    return next_.Write(batch, admission);
  }

 private:
  Sketch* const sketch_;
  EventSink& next_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_INDEXING_SKETCH_H_
