#ifndef TRACEZOOM_INDEX_WRITE_TIME_CENSUS_H_
#define TRACEZOOM_INDEX_WRITE_TIME_CENSUS_H_

#include <atomic>
#include <cstdint>

#include "index/write/sort_records.h"

namespace tracezoom {

// The stretch of a source's time that its index covers, in the source's own times.
struct TimeFrame {
  // Events from `from` and before `until` are kept.
  WidePicos from = 0;
  WidePicos until = 0;
  // Of those.
  WidePicos first_start = 0;
  WidePicos last_end = 0;
  bool is_empty = false;

  WidePicos origin = 0;

  bool IsWild(WidePicos time) const { return time < from || time >= until; }
  Picos FromOrigin(WidePicos time) const { return static_cast<Picos>(time - origin); }
};

// Finds a file's median start, to about a minute, and the events within kMaxReach of it.
class TimeCensus {
 public:
  explicit TimeCensus(const BuildOptions& options) : cells_(options) {}

  // Thread-safe.
  absl::Status Add(const EventBatch& batch);

  // Counts the events that are set aside. The frame's origin is its first start.
  absl::StatusOr<TimeFrame> Finish(Diagnostics& diagnostics);

 private:
  // The events of one batch in one stretch of about a minute.
  struct Cell {
    int64_t number;
    uint64_t events = 0;
    uint64_t starts = 0;  // An end is an event, but no start.
    uint64_t first_offset = ~uint64_t{0};
    // From the cell's own beginning.
    Picos first_start = kMaxPicos;
    Picos last_end = 0;

    void Merge(const Cell& other);
    bool operator<(const Cell& other) const { return number < other.number; }
  };

  SmallSorter<Cell> cells_;
  std::atomic<uint64_t> starts_ = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_TIME_CENSUS_H_
