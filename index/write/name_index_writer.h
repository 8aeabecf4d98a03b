#ifndef TRACEZOOM_INDEX_WRITE_NAME_INDEX_WRITER_H_
#define TRACEZOOM_INDEX_WRITE_NAME_INDEX_WRITER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "index/write/block_writer.h"
#include "index/write/sort_records.h"
#include "index/write/track_list.h"

namespace tracezoom {

// Writes, for each label, its totals and which leaves hold it.
class NameIndexWriter {
 public:
  explicit NameIndexWriter(const BuildOptions& options)
      : max_open_(options.open_postings()), threads_(options.part_threads()), closed_(options) {}

  // Thread-safe, and leaves may come in any order. Knowing a row's last one frees memory early.
  absl::Status AddLeaf(TrackNumber track, uint32_t row, uint64_t leaf,
                       const std::vector<Slice>& slices, bool is_last = false);
  absl::Status Finish(const TrackList& tracks, BlockWriter& blocks);

 private:
  struct Tally {
    Posting posting;
    // A row's slices do not overlap, so these cannot overflow.
    Picos min_duration = 0;
    Picos total = 0;
    Picos self = 0;

    bool operator<(const Tally& other) const;
  };

  // The leaves of a row that share postings: Posting::kLeaves of them, from a multiple of that.
  struct LeafGroup {
    absl::Mutex mutex;
    absl::flat_hash_map<LabelId, Tally> tallies ABSL_GUARDED_BY(mutex);
    uint64_t missing_leaves ABSL_GUARDED_BY(mutex) = Posting::kLeaves;
  };
  using GroupKey = std::tuple<TrackNumber, uint32_t, uint64_t>;  // With its row and first leaf.

  std::shared_ptr<LeafGroup> GroupAt(const GroupKey& key);
  std::vector<Tally> TakeTallies(LeafGroup& group) ABSL_EXCLUSIVE_LOCKS_REQUIRED(group.mutex);
  static absl::Status WritePart(SortedStream<Tally>& tallies, size_t part, const TrackList& tracks,
                                BlockWriter& blocks);

  const size_t max_open_;
  const int threads_;
  std::atomic<size_t> open_tallies_ = 0;
  absl::Mutex mutex_;
  absl::flat_hash_map<GroupKey, std::shared_ptr<LeafGroup>> groups_ ABSL_GUARDED_BY(mutex_);
  SmallSorter<Tally> closed_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_NAME_INDEX_WRITER_H_
