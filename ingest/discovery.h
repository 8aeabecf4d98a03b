// Finds the runs below a path, and which files make them up.

#ifndef TRACEZOOM_INGEST_DISCOVERY_H_
#define TRACEZOOM_INGEST_DISCOVERY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "index/base/fingerprint.h"
#include "index/model/diagnostics.h"
#include "index/model/time.h"
#include "index/storage/storage.h"
#include "ingest/indexer.h"

namespace tracezoom {

inline constexpr absl::string_view kLiveRunName = "live.tzrun";

struct PieceSource {
  std::string path;  // Of the trace, which may be gone if its index is not.
  uint64_t size = 0;
  int64_t modified_ns = 0;
  // Only its name spoke for it, so it is passed over should it turn out to be no trace.
  bool is_guess = false;
  // Only its index was found, and the size and time are those of the manifest.
  bool is_gone = false;

  // In a live run.
  uint32_t number = 0;
  int64_t start_unix_ns = 0;
  int64_t end_unix_ns = 0;
};

struct HostSource {
  std::string name;
  std::vector<PieceSource> pieces;
  std::optional<WidePicos> origin;      // For IndexOptions.
  std::vector<std::string> track_keys;  // For Host.
};

struct RunSource {
  std::string name;
  std::string path;          // Its folder, or its one file.
  int64_t time_unix_ns = 0;  // From its session's name, or else its newest file.
  std::vector<HostSource> hosts;
  Diagnostics diagnostics;
  bool is_live = false;
  bool is_recording = false;
  bool is_merged = false;  // Its files lie anywhere.
  std::optional<WidePicos> origin;

  // Changes whenever one of its files does.
  Fingerprint Signature() const;
};

// The host that a trace file's name stands for: "worker0" for worker0.xplane.pb.
std::string HostNameOf(absl::string_view file_name);

// Remembers which files it has looked into, so that looking again is cheap. Not thread-safe.
class RunFinder {
 public:
  // The options say where to look for the index of a trace that is gone.
  explicit RunFinder(IndexOptions options = {}) : options_(std::move(options)) {}

  // `path` is a trace, an index, or a folder, in and below which each folder that holds traces is
  // a run. The newest comes first. A folder without any gives none, and no error.
  absl::StatusOr<std::vector<RunSource>> Find(const std::string& path);

 private:
  struct Walk;

  absl::Status Visit(const std::string& folder, const std::string& relative,
                     const std::vector<FileInfo>& files, Walk& walk);
  void AddHosts(const std::string& folder, const std::vector<FileInfo>& files, Walk& walk,
                RunSource& run);
  std::optional<PieceSource> PieceAt(const std::string& folder, const std::vector<FileInfo>& files,
                                     const FileInfo& file, Walk& walk);
  bool MayBeTrace(const std::string& path, const FileInfo& file, Walk& walk);

  IndexOptions options_;
  absl::flat_hash_map<Fingerprint, bool> verdicts_;
};

// The run of that name in `runs`, which were found at `path`. By default it is the one that `path`
// itself holds, or else the newest. The error says what there is, or what was looked for.
absl::StatusOr<RunSource> ChooseRun(std::vector<RunSource> runs, const std::string& path,
                                    const std::string& name);

// Says where nothing was found, and what would have been.
std::string NoProfileMessage(const std::string& folder);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_DISCOVERY_H_
