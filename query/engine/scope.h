// The part of a run that a query is about.

#ifndef TRACEZOOM_QUERY_ENGINE_SCOPE_H_
#define TRACEZOOM_QUERY_ENGINE_SCOPE_H_

#include <optional>
#include <string>
#include <vector>

#include "query/engine/run.h"

namespace tracezoom {

// From `start`, and before `end`.
struct Window {
  Picos start = 0;
  Picos end = 0;

  // Whether a slice or item with these times shows. An instant at `start` does.
  bool Shows(Picos first, Picos last) const {
    return first < end && (first >= start || last > start);
  }
  Window ForHost(const Host& host) const {
    return {host.FromRunTime(start), host.FromRunTime(end)};
  }
};

struct Scope {
  // By default the whole run, its last instant included.
  std::optional<Picos> start;
  std::optional<Picos> end;
  // By default all.
  std::vector<std::string> hosts;
  // Each is a track's id; or else its name; or else a part of "PROCESS/NAME".
  std::vector<std::string> tracks;
};

// InvalidArgument if it ends before it starts.
absl::StatusOr<Window> ResolveWindow(const Run& run, const Scope& scope);

// In the order in which they are shown. NotFound if a host or track matches nothing.
absl::StatusOr<std::vector<const Host*>> ResolveHosts(const Run& run, const Scope& scope);
absl::StatusOr<std::vector<const Track*>> ResolveTracks(const Run& run, const Scope& scope);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ENGINE_SCOPE_H_
