// What somebody who explores a trace asks to see.

#ifndef TRACEZOOM_BENCH_REPLAY_VIEWS_H_
#define TRACEZOOM_BENCH_REPLAY_VIEWS_H_

#include <cstdint>
#include <vector>

#include "index/model/time.h"

namespace tracezoom {

// What there is to look at.
struct Terrain {
  struct Track {
    uint64_t id = 0;
    uint32_t rows = 1;
    uint64_t events = 0;
    Picos start = 0;
    Picos end = 0;
  };

  Picos start = 0;
  Picos end = 0;
  std::vector<Track> tracks;  // From the top down. None if the target cannot be asked for rows.
};

struct View {
  struct Rows {
    uint64_t track = 0;
    uint32_t first = 0;
    uint32_t last = 0;

    bool operator==(const Rows&) const = default;
  };

  uint64_t zoom = 1;
  Picos start = 0;
  Picos end = 0;
  std::vector<Rows> rows;  // Empty for all.

  bool operator==(const View&) const = default;
};

struct ViewOptions {
  uint64_t seed = 1;
  uint32_t count = 1200;
  uint32_t rows = 40;  // 0 for all.
  uint64_t max_zoom = 100'000;
};

// A series of dives. Each scrolls to a track, likelier the more events it has, and zooms in on one
// of its moments tenfold at a time, with a few pans at each zoom. Windows differ a little even at
// zoom 1, so that no cache of answers helps. The result is the same on every platform.
std::vector<View> PlanViews(const Terrain& terrain, const ViewOptions& options);

}  // namespace tracezoom

#endif  // TRACEZOOM_BENCH_REPLAY_VIEWS_H_
