// Limits on an input that hold for every format. docs/inputs.md states them for users.

#ifndef TRACEZOOM_INDEX_MODEL_LIMITS_H_
#define TRACEZOOM_INDEX_MODEL_LIMITS_H_

#include <cstddef>
#include <cstdint>

#include "index/model/time.h"

namespace tracezoom {

inline constexpr size_t kMaxEventBytes = size_t{64} << 20;
inline constexpr int kMaxArgDepth = 256;

// In one host. Processes have the same limit.
inline constexpr int kTrackBits = 20;
inline constexpr size_t kMaxTracks = size_t{1} << kTrackBits;

// In one track, which is how many of its slices can be open at once.
inline constexpr size_t kMaxRows = size_t{1} << 20;

// In one file.
inline constexpr int kOrdinalBits = 36;
inline constexpr uint64_t kMaxSlices = uint64_t{1} << kOrdinalBits;

// How far from a file's median start an event may lie, and how long it may last.
inline constexpr Picos kMaxReach = 50 * kDay;
// From a file's first start to its last end.
inline constexpr Picos kMaxTimeline = 104 * kDay;

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_MODEL_LIMITS_H_
