#include "index/write/track_list.h"
#include "proto/manifest.pb.h"

namespace tracezoom {

const TrackDescription& TrackList::description(TrackNumber number) const {
  const Track& held = tracks_[static_cast<size_t>(number)];
  TrackDescription track{.process = held.process->key,
                         .key = held.listed->key(),
                         .kind = held.kind,
                         .is_annotation = held.is_annotation};
  if (held.has_name) track.name = held.listed->name();
  if (held.has_sort_index) track.sort_index = held.listed->sort_index();
  if (held.listed->has_source_id()) track.source_id = held.listed->source_id();
  return described_[number] = track;  // Copied, so that an unchanged text stays where it is.
}

}  // namespace tracezoom
