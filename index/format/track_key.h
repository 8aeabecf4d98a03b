#ifndef TRACEZOOM_INDEX_FORMAT_TRACK_KEY_H_
#define TRACEZOOM_INDEX_FORMAT_TRACK_KEY_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "proto/manifest.pb.h"

namespace tracezoom {

// What a track is known by in every piece of its host.
inline std::string TrackKey(const stored::Manifest& manifest, const stored::Track& track) {
  const std::string& process = manifest.processes(static_cast<int>(track.process())).key();
  return absl::StrCat(process.size(), ":", process, track.key());
}

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_FORMAT_TRACK_KEY_H_
