#include "bench/replay/views.h"

#include <algorithm>
#include <random>

namespace tracezoom {
namespace {

constexpr int kViewsAtEachZoom = 4;

// The standard fixes what its engines give, but not what its distributions make of that.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  // From `low` to `high`, both included.
  WidePicos Between(WidePicos low, WidePicos high) {
    return high <= low ? low : low + engine_() % (high - low + 1);
  }

 private:
  std::mt19937_64 engine_;
};

size_t ChooseTrack(const std::vector<Terrain::Track>& tracks, Dice& dice) {
  uint64_t events = 0;
  for (const Terrain::Track& track : tracks) events += track.events;
  WidePicos event = dice.Between(1, events);
  size_t chosen = 0;
  while ((event -= tracks[chosen].events) > 0 && chosen + 1 < tracks.size()) ++chosen;
  return chosen;
}

// A screen of `wanted` rows that begins at `top`, or above it where the tracks would run out.
std::vector<View::Rows> Screen(const std::vector<Terrain::Track>& tracks, size_t top,
                               uint32_t wanted) {
  std::vector<View::Rows> screen;
  for (size_t i = top; i < tracks.size() && wanted > 0; ++i) {
    const uint32_t rows = std::clamp(tracks[i].rows, 1U, wanted);
    screen.push_back({tracks[i].id, 0, rows - 1});
    wanted -= rows;
  }
  for (size_t i = top; i-- > 0 && wanted > 0;) {
    const uint32_t all = std::max(tracks[i].rows, 1U);
    const uint32_t rows = std::min(all, wanted);
    screen.insert(screen.begin(), {tracks[i].id, all - rows, all - 1});
    wanted -= rows;
  }
  return screen;
}

void Dive(const Terrain& terrain, const ViewOptions& options, Dice& dice,
          std::vector<View>& views) {
  View view;
  WidePicos centre = dice.Between(terrain.start, terrain.end);
  if (!terrain.tracks.empty()) {
    const size_t top = ChooseTrack(terrain.tracks, dice);
    view.rows = Screen(terrain.tracks, top, options.rows);
    const Picos first = std::max(terrain.tracks[top].start, terrain.start);
    const Picos last = std::min(terrain.tracks[top].end, terrain.end);
    if (first <= last) centre = dice.Between(first, last);
  }
  const WidePicos focus = centre;
  const WidePicos span = WidePicos{terrain.end} - terrain.start;
  for (; view.zoom <= options.max_zoom; view.zoom *= 10) {
    const WidePicos full = span / view.zoom;
    const WidePicos width = std::max<WidePicos>(dice.Between(full - full / 50, full), 1);
    const int direction = dice.Between(0, 1) == 0 ? -1 : 1;
    centre = focus;
    for (int i = 0; i < kViewsAtEachZoom; ++i) {
      // A pan that meets an edge bounces off it.
      const WidePicos bounce = dice.Between(0, std::min(width / 50, span - width));
      WidePicos start = centre - width / 2;
      if (start + width > terrain.end) start = terrain.end - width - bounce;
      if (start < terrain.start) start = terrain.start + bounce;
      view.start = Narrow(start);
      view.end = Narrow(start + width);
      views.push_back(view);
      centre += direction * dice.Between(width / 10, width / 2);
    }
  }
}

}  // namespace

std::vector<View> PlanViews(const Terrain& terrain, const ViewOptions& options) {
  Dice dice(options.seed);
  std::vector<View> views;
  while (views.size() < options.count && options.max_zoom > 0) Dive(terrain, options, dice, views);
  views.resize(std::min<size_t>(views.size(), options.count));
  return views;
}

}  // namespace tracezoom
