#ifndef TRACEZOOM_INDEX_WRITE_NAME_INDEX_WRITER_H_
#define TRACEZOOM_INDEX_WRITE_NAME_INDEX_WRITER_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "index/write/block_writer.h"
#include "index/write/sort_records.h"
#include "index/write/track_list.h"

namespace tracezoom {

// Writes, for each label, its totals and which leaves hold it. Not thread-safe.
class NameIndexWriter {
 public:
  explicit NameIndexWriter(const BuildOptions& options)
      : max_open_(options.open_postings()), closed_(options) {}

  // A track's leaves come together, and a row's in order.
  absl::Status AddLeaf(TrackNumber track, uint32_t row, uint64_t leaf,
                       const std::vector<Slice>& slices);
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

  absl::Status CloseAll();

  const size_t max_open_;
  TrackNumber track_{};
  absl::flat_hash_map<uint64_t, Tally> open_;  // By row and label.
  SmallSorter<Tally> closed_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_NAME_INDEX_WRITER_H_
