#ifndef TRACEZOOM_INDEX_WRITE_TRACK_LIST_H_
#define TRACEZOOM_INDEX_WRITE_TRACK_LIST_H_

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "index/base/status.h"
#include "index/format/records.h"
#include "index/model/track.h"

namespace tracezoom {

namespace stored {
class Manifest;
}

// What has been written of a track.
struct TrackContents {
  Picos start = kMaxPicos;
  Picos end = -kMaxPicos;
  std::vector<uint64_t> row_sizes;
  uint64_t overhang_size = 0;
};

// The processes and tracks of the index that is being built. Not thread-safe.
class TrackList {
 public:
  absl::Status Describe(const ProcessDescription& process);
  absl::StatusOr<TrackNumber> Describe(const TrackDescription& track);

  const TrackDescription& description(TrackNumber number) const {
    return tracks_[static_cast<size_t>(number)].description;
  }
  TrackContents& contents(TrackNumber number) {
    return tracks_[static_cast<size_t>(number)].contents;
  }

  // Lists those that have events, and adds up their counts and extent.
  void WriteTo(stored::Manifest& manifest) const;

 private:
  struct Track {
    TrackDescription description;
    const ProcessDescription* process;
    TrackContents contents;
  };

  // The maps point into the deques.
  std::deque<ProcessDescription> processes_;
  absl::flat_hash_map<absl::string_view, ProcessDescription*> processes_by_key_;
  std::deque<Track> tracks_;
  absl::flat_hash_map<std::pair<absl::string_view, absl::string_view>, TrackNumber> numbers_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_TRACK_LIST_H_
