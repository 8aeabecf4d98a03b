// Buckets at level L are 2^L picoseconds wide, and aligned to the origin.

#ifndef TRACEZOOM_INDEX_FORMAT_BUCKETS_H_
#define TRACEZOOM_INDEX_FORMAT_BUCKETS_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace tracezoom {

inline constexpr int kMaxLevel = 63;

// The lowest level at which two neighbours in a row are one item; past kMaxLevel if there is none.
template <typename Summary>
int MergeLevel(const Summary& a, const Summary& b) {
  const int same_bucket = std::bit_width(static_cast<uint64_t>(a.start ^ b.start));
  return std::max({same_bucket, a.short_from_level(), b.short_from_level()});
}

// Adds the next item of a row to those at `level`. Merging is associative, so `item` may come from
// any level up to that one.
template <typename Summary>
void AppendAtLevel(std::vector<Summary>& items, const Summary& item, int level) {
  if (!items.empty() && MergeLevel(items.back(), item) <= level) {
    items.back().Absorb(item);
  } else {
    items.push_back(item);
  }
}

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_BUCKETS_H_
