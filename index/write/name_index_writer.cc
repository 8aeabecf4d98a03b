#include "index/write/name_index_writer.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "index/sort/sorted_parts.h"

namespace tracezoom {
namespace {

// Adds `part` to the total of its sort in `totals`, which are all of its label.
void Accumulate(const LabelTotal& part, std::vector<LabelTotal>& totals) {
  const auto sum = std::find_if(totals.rbegin(), totals.rend(), [&](const LabelTotal& total) {
    return total.kind == part.kind && total.on_annotation_track == part.on_annotation_track;
  });
  if (sum == totals.rend() || sum->total > kMaxPicos - part.total) return totals.push_back(part);
  sum->count += part.count;
  sum->min = std::min(sum->min, part.min);
  sum->max = std::max(sum->max, part.max);
  sum->total += part.total;
  sum->self += part.self;
}

}  // namespace

bool NameIndexWriter::Tally::operator<(const Tally& other) const {
  const auto order = [](const Posting& p) {
    return std::tie(p.label, p.first_start, p.track, p.row, p.first_leaf, p.leaf_mask);
  };
  return order(posting) < order(other.posting);
}

absl::Status NameIndexWriter::AddLeaf(TrackNumber track, uint32_t row, uint64_t leaf,
                                      const std::vector<Slice>& slices, bool is_last) {
  const uint64_t place = leaf % Posting::kLeaves;
  const GroupKey key(track, row, leaf - place);
  const std::shared_ptr<LeafGroup> group = GroupAt(key);
  std::vector<Tally> closed;
  bool is_whole = false;
  {
    const absl::MutexLock lock(&group->mutex);
    const size_t tallies_before = group->tallies.size();
    for (const Slice& slice : slices) {
      Tally& tally = group->tallies[slice.label];
      Posting& posting = tally.posting;
      if (posting.count++ == 0) [[unlikely]] {
        tally = {.posting = {slice.label, track, row, 1, leaf - place, 0, slice.start, slice.start},
                 .min_duration = slice.duration};
      }
      posting.leaf_mask |= uint64_t{1} << place;
      posting.first_start = std::min(posting.first_start, slice.start);
      posting.last_start = std::max(posting.last_start, slice.start);
      posting.max_duration = std::max(posting.max_duration, slice.duration);
      tally.min_duration = std::min(tally.min_duration, slice.duration);
      tally.total += slice.duration;
      tally.self += slice.self;
    }
    open_tallies_ += group->tallies.size() - tallies_before;
    group->missing_leaves -= is_last ? Posting::kLeaves - place : 1;
    is_whole = group->missing_leaves == 0;
    if (is_whole || open_tallies_ > max_open_) closed = TakeTallies(*group);
  }
  if (is_whole) {
    const absl::MutexLock lock(&mutex_);
    groups_.erase(key);
  }
  return closed_.AddAll(std::move(closed));
}

std::shared_ptr<NameIndexWriter::LeafGroup> NameIndexWriter::GroupAt(const GroupKey& key) {
  const absl::MutexLock lock(&mutex_);
  std::shared_ptr<LeafGroup>& group = groups_[key];
  if (!group) group = std::make_shared<LeafGroup>();
  return group;
}

std::vector<NameIndexWriter::Tally> NameIndexWriter::TakeTallies(LeafGroup& group) {
  std::vector<Tally> tallies;
  tallies.reserve(group.tallies.size());
  for (const auto& [label, tally] : std::exchange(group.tallies, {})) {
    Posting& posting = tallies.emplace_back(tally).posting;
    const int unused = std::countr_zero(posting.leaf_mask);
    posting.first_leaf += unused;
    posting.leaf_mask >>= unused;
  }
  open_tallies_ -= tallies.size();
  return tallies;
}

absl::Status NameIndexWriter::Finish(const TrackList& tracks, BlockWriter& blocks) {
  decltype(groups_) unfinished;
  {
    const absl::MutexLock lock(&mutex_);
    unfinished.swap(groups_);
  }
  for (const auto& [key, group] : unfinished) {
    const absl::MutexLock lock(&group->mutex);
    TZ_RETURN_IF_ERROR(closed_.AddAll(TakeTallies(*group)));
  }
  SortedParts<Tally> by_label(closed_, [](const Tally& tally) {
    return Tally{{.label = tally.posting.label, .first_start = std::numeric_limits<Picos>::min()}};
  });
  return by_label.ForEach(threads_, [&](size_t part, SortedStream<Tally>& tallies) {
    return WritePart(tallies, part, tracks, blocks);
  });
}

absl::Status NameIndexWriter::WritePart(SortedStream<Tally>& tallies, size_t part,
                                        const TrackList& tracks, BlockWriter& blocks) {
  SeriesWriter<Posting> postings(blocks, Series::kPostings, part);
  SeriesWriter<LabelTotal> totals(blocks, Series::kTotals, part);
  std::vector<LabelTotal> sums;
  while (!tallies.done()) {
    const LabelId label = tallies.front().posting.label;
    for (sums.clear(); !tallies.done() && tallies.front().posting.label == label; tallies.Pop()) {
      const Tally& tally = tallies.front();
      const TrackNumber track = tally.posting.track;
      Accumulate({label, tracks.kind(track), tracks.is_annotation(track), tally.posting.count,
                  tally.min_duration, tally.posting.max_duration, tally.total, tally.self},
                 sums);
      TZ_RETURN_IF_ERROR(postings.Add(tally.posting));
    }
    for (const LabelTotal& sum : sums) TZ_RETURN_IF_ERROR(totals.Add(sum));
  }
  TZ_RETURN_IF_ERROR(postings.Flush());
  return totals.Flush();
}

}  // namespace tracezoom
