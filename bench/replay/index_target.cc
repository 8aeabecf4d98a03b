#include <limits>

#include "bench/replay/target.h"
#include "query/engine/api_json.h"
#include "query/engine/overview.h"
#include "query/engine/viewport.h"

namespace tracezoom {
namespace {

class IndexClient : public BenchClient {
 public:
  IndexClient(const Run& run, const TargetOptions& options) : run_(run), options_(options) {}

  absl::StatusOr<uint64_t> Ask(const View& view) override {
    ViewportRequest request{.scope = {view.start, view.end, options_.hosts},
                            .resolution = options_.resolution};
    for (const View::Rows& rows : view.rows) {
      request.scope.tracks.push_back(std::to_string(rows.track));
      request.rows_by_track[static_cast<TrackId>(rows.track)] = {rows.first, rows.last};
    }
    TZ_ASSIGN_OR_RETURN(const api::Viewport viewport, QueryViewport(run_, request));
    items_ = ItemsIn(viewport);
    return (options_.as_json ? ApiJson(viewport) : viewport.SerializeAsString()).size();
  }

  absl::StatusOr<uint64_t> CountItems() override { return items_; }

 private:
  const Run& run_;
  const TargetOptions& options_;
  uint64_t items_ = 0;
};

class Engine : public BenchTarget {
 public:
  Engine(std::shared_ptr<const Run> run, TargetOptions options)
      : run_(std::move(run)), options_(std::move(options)) {}

  absl::StatusOr<Terrain> Survey() override {
    TZ_ASSIGN_OR_RETURN(const api::Tracks tracks, ListTracks(*run_, {.hosts = options_.hosts}, 0,
                                                             std::numeric_limits<uint32_t>::max()));
    Terrain terrain;
    AddTracks(tracks, terrain);
    return terrain;
  }

  std::string run_name() const override { return run_->name(); }

  std::unique_ptr<BenchClient> Connect() const override {
    return std::make_unique<IndexClient>(*run_, options_);
  }

 private:
  const std::shared_ptr<const Run> run_;
  const TargetOptions options_;
};

}  // namespace

std::unique_ptr<BenchTarget> IndexTarget(std::shared_ptr<const Run> run, TargetOptions options) {
  return std::make_unique<Engine>(std::move(run), std::move(options));
}

void AddTracks(const api::Tracks& tracks, Terrain& terrain) {
  for (const api::Track& track : tracks.tracks()) {
    if (terrain.tracks.empty()) terrain.start = terrain.end = track.start_ps();
    terrain.start = std::min<Picos>(terrain.start, track.start_ps());
    terrain.end = std::max<Picos>(terrain.end, track.end_ps());
    terrain.tracks.push_back(
        {track.id(), track.rows(), track.events(), track.start_ps(), track.end_ps()});
  }
}

uint64_t ItemsIn(const api::Viewport& viewport) {
  uint64_t items = 0;
  for (const api::Row& row : viewport.rows()) items += row.count_size();
  for (const api::Counter& counter : viewport.counters()) items += counter.count_size();
  return items;
}

}  // namespace tracezoom
