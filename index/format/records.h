// The records that an index's blocks hold. Times count from the index's origin.
//
// Each record's Columns() is its encoding, for writing and reading alike: column(field, guess)
// stores how far the field is from a guess, made from the record before and the fields so far.
// Its key() never falls along a row or series, and is what a reader seeks by.

#ifndef TRACEZOOM_INDEX_FORMAT_RECORDS_H_
#define TRACEZOOM_INDEX_FORMAT_RECORDS_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "index/model/time.h"
#include "index/model/track.h"

namespace tracezoom {

// A slice's place among the spans of its file, in input order.
enum class Ordinal : uint64_t {};
// An entry in the dictionary of names. One name may have several.
enum class LabelId : uint32_t {};
// A track within one index.
enum class TrackNumber : uint32_t {};

// Adds without overflow, which only a damaged index could cause.
constexpr Picos WrappingSum(Picos a, Picos b) {
  return static_cast<Picos>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

struct Slice {
  Picos start = 0;
  Picos duration = 0;
  Picos self = 0;
  Ordinal ordinal{};
  LabelId label{};
  uint32_t rank = 0;            // How many of the track's slices start with it, and come before it.
  bool may_have_links = false;  // If not, no Link is stored under its ordinal.

  Picos end() const { return WrappingSum(start, duration); }
  int64_t key() const { return end(); }

  void Columns(auto& column, const Slice& before) {
    column(start, before.end());
    column(duration, 0);
    column(self, duration);
    column(ordinal, before.ordinal);
    column(label, 0);
    column(rank, 0);
    column(may_have_links, 0);
  }
};
static_assert(sizeof(Slice) == 48);

// What a viewport shows in a row: one slice, or the short slices that start in one bucket.
struct Item {
  Picos start = 0;
  Picos duration = 0;  // To the last end.
  Picos busy = 0;
  uint64_t count = 0;
  // These describe the longest slice, or the earliest of the longest.
  Picos longest_start = 0;
  Picos longest_duration = 0;
  Ordinal ordinal{};
  LabelId label{};
  bool may_have_links = false;

  static Item Of(const Slice& slice) {
    return {slice.start,   slice.duration, slice.duration,      1, slice.start, slice.duration,
            slice.ordinal, slice.label,    slice.may_have_links};
  }
  Picos end() const { return WrappingSum(start, duration); }
  Picos longest() const { return longest_duration; }
  // From this level up, all its slices are shorter than a bucket.
  int short_from_level() const { return std::bit_width(static_cast<uint64_t>(longest_duration)); }

  void Absorb(const Item& later) {
    duration = std::max(end(), later.end()) - start;
    busy += later.busy;
    count += later.count;
    if (later.longest_duration <= longest_duration) return;
    longest_start = later.longest_start;
    longest_duration = later.longest_duration;
    ordinal = later.ordinal;
    label = later.label;
    may_have_links = later.may_have_links;
  }

  void Columns(auto& column, const Item& before) {
    column(start, before.end());
    column(longest_start, start);
    column(longest_duration, 0);
    column(busy, longest_duration);
    column(duration, busy);
    column(count, 0);
    column(ordinal, before.ordinal);
    column(label, 0);
    column(may_have_links, 0);
  }
};
static_assert(sizeof(Item) == 64);

struct Sample {
  Picos start = 0;
  double value = 0;

  Picos end() const { return start; }
  int64_t key() const { return start; }

  void Columns(auto& column, const Sample& before) {
    column(start, before.start);
    column(value, before.value);
  }
};

// A counter's samples in one bucket. NaN is the minimum or maximum only if all of them are NaN.
struct CounterItem {
  Picos start = 0;  // Of the first sample.
  uint64_t count = 0;
  Sample min;  // The earliest such, as is `max`.
  Sample max;
  Sample last;

  static CounterItem Of(const Sample& sample) { return {sample.start, 1, sample, sample, sample}; }
  Picos end() const { return last.start; }
  static Picos longest() { return 0; }

  void Absorb(const CounterItem& later) {
    count += later.count;
    if (later.min.value < min.value || std::isnan(min.value)) min = later.min;
    if (later.max.value > max.value || std::isnan(max.value)) max = later.max;
    last = later.last;
  }

  void Columns(auto& column, const CounterItem& before) {
    column(start, before.end());
    column(count, 0);
    last.Columns(column, {start, before.last.value});
    min.Columns(column, {start, last.value});
    max.Columns(column, {start, last.value});
  }
};

// The summary of each kind of event.
template <typename Event>
using SummaryOf = std::conditional_t<std::is_same_v<Event, Slice>, Item, CounterItem>;

// Where to find the slice that has an ordinal.
struct Place {
  TrackNumber track{};
  // The low 64 bits of the source's own time: places are written before the origin is known.
  uint64_t source_time = 0;

  void Columns(auto& column, const Place& before) {
    column(track, before.track);
    column(source_time, before.source_time);
  }
};

// Leads from a slice to the other end of an arrow, or to the span that ended it.
struct Link {
  Ordinal slice{};
  Ordinal other{};
  Picos other_start = 0;
  TrackNumber other_track{};

  int64_t key() const { return static_cast<int64_t>(slice); }

  void Columns(auto& column, const Link& before) {
    column(slice, before.slice);
    column(other, before.other);
    column(other_start, before.other_start);
    column(other_track, 0);
  }
};

// All the slices with one label on one sort of track.
struct LabelTotal {
  LabelId label{};
  TrackKind kind{};
  bool on_annotation_track = false;
  uint64_t count = 0;
  Picos min = 0;
  Picos max = 0;
  // A sum that would pass kMaxPicos goes on in another record.
  Picos total = 0;
  Picos self = 0;

  int64_t key() const { return static_cast<int64_t>(label); }

  void Columns(auto& column, const LabelTotal& before) {
    column(label, before.label);
    column(kind, 0);
    column(on_annotation_track, 0);
    column(count, 0);
    column(min, 0);
    column(max, min);
    column(total, max);
    column(self, total);
  }
};

// Which of 64 consecutive leaves of a row hold a label. A label's postings come by `first_start`.
// Two of them never name the same leaf.
struct Posting {
  static constexpr uint64_t kLeaves = 64;

  LabelId label{};
  TrackNumber track{};
  uint32_t row = 0;
  uint32_t count = 0;
  uint64_t first_leaf = 0;
  uint64_t leaf_mask = 0;  // Bit n stands for leaf `first_leaf + n`.
  Picos first_start = 0;
  Picos last_start = 0;
  Picos max_duration = 0;

  int64_t key() const { return static_cast<int64_t>(label); }

  void Columns(auto& column, const Posting& before) {
    column(label, before.label);
    column(track, 0);
    column(row, 0);
    column(count, 0);
    column(first_leaf, before.first_leaf);
    column(leaf_mask, 0);
    column(first_start, before.first_start);
    column(last_start, first_start);
    column(max_duration, 0);
  }
};

struct Step {
  Picos start = 0;
  Picos duration = 0;
  LabelId label{};
  TrackNumber track{};

  int64_t key() const { return start; }

  void Columns(auto& column, const Step& before) {
    column(start, before.start);
    column(duration, 0);
    column(label, before.label);
    column(track, 0);
  }
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_RECORDS_H_
