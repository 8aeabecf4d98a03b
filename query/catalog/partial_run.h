#ifndef TRACEZOOM_QUERY_CATALOG_PARTIAL_RUN_H_
#define TRACEZOOM_QUERY_CATALOG_PARTIAL_RUN_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "ingest/indexing/sketch.h"
#include "query/catalog/open_run.h"

namespace tracezoom {

// What is known of a run while OpenRun() indexes it: the hosts that are done, and sketches of those
// that are being read. Thread-safe.
class PartialRun : public IndexingObserver {
 public:
  // `source` is no live run, so each of its hosts has one file.
  PartialRun(const RunSource& source, std::shared_ptr<ReadCaches> caches);

  // The run as it stands, or null if it has no host to show. Hosts and tracks keep their ids from
  // one snapshot to the next, but not in the whole run.
  std::shared_ptr<const Run> Snapshot(double progress);
  // The same, or one of a moment ago, so that many requests do not slow the indexing.
  std::shared_ptr<const Run> RecentSnapshot(double progress);
  // Has those of these hosts that have not been begun indexed next.
  void Prefer(const std::vector<std::string>& hosts);

  std::vector<std::string> WantedFirst() const override;
  std::shared_ptr<Sketch> BeginSketch(const std::string& trace) override;
  void Finish(const BatchFile& file, const absl::StatusOr<IndexedTrace>& index) override;

 private:
  struct File {
    std::string host;
    std::string path;
    std::shared_ptr<Sketch> sketch;       // While it is being indexed.
    std::shared_ptr<const Index> index;   // Once it has been.
    std::vector<std::string> track_keys;  // Those that have been shown.
    bool has_failed = false;
  };

  Host HostOf(File& file, WidePicos assumed_base_time) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const std::string name_;
  const std::shared_ptr<ReadCaches> caches_;
  absl::flat_hash_map<std::string, size_t> places_;  // In `files_`, by path.

  mutable absl::Mutex mutex_;
  std::vector<File> files_ ABSL_GUARDED_BY(mutex_);
  Diagnostics diagnostics_ ABSL_GUARDED_BY(mutex_);
  std::vector<std::string> wanted_ ABSL_GUARDED_BY(mutex_);

  absl::Mutex recent_mutex_ ABSL_ACQUIRED_BEFORE(mutex_);
  std::shared_ptr<const Run> recent_ ABSL_GUARDED_BY(recent_mutex_);
  absl::Time recent_until_ ABSL_GUARDED_BY(recent_mutex_) = absl::InfinitePast();
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_CATALOG_PARTIAL_RUN_H_
