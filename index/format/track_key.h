#ifndef TRACEZOOM_INDEX_FORMAT_TRACK_KEY_H_
#define TRACEZOOM_INDEX_FORMAT_TRACK_KEY_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "proto/manifest.pb.h"

namespace tracezoom {

// What a track is known by in every piece of its host.
inline std::string TrackKey(const std::string& process_key, const std::string& key) {
  return absl::StrCat(process_key.size(), ":", process_key, key);
}
inline std::string TrackKey(const stored::Manifest& manifest, const stored::Track& track) {
  return TrackKey(manifest.processes(static_cast<int>(track.process())).key(), track.key());
}

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_TRACK_KEY_H_
