// Buckets at level L are 2^L picoseconds wide, and aligned to the origin.

#ifndef TRACEZOOM_INDEX_FORMAT_BUCKETS_H_
#define TRACEZOOM_INDEX_FORMAT_BUCKETS_H_

#include <cstdint>
#include <vector>

namespace tracezoom {

inline constexpr int kMaxLevel = 63;

// Two neighbours in a row are one item at the levels where this is less than a bucket's width: they
// then start in one bucket, and all their slices are shorter than it.
template <typename A, typename B>
uint64_t Separation(const A& a, const B& b) {
  return static_cast<uint64_t>((a.start ^ b.start) | a.longest() | b.longest());
}

// Adds the next item of a row to those at `level`; a negative level merges nothing. Merging is
// associative, so `item` may come from any level up to that one.
template <typename Summary>
[[gnu::always_inline]] inline void AppendAtLevel(std::vector<Summary>& items, const Summary& item,
                                                 int level) {
  if (level >= 0 && !items.empty() && Separation(items.back(), item) >> level == 0) {
    items.back().Absorb(item);
  } else {
    // Unlike push_back(), this lets a new `item` stay in registers on its way.
    items.emplace_back() = item;
  }
}

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_BUCKETS_H_
