#include "index/write/name_index_writer.h"

#include <algorithm>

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
                                      const std::vector<Slice>& slices) {
  if (track != track_ || open_.size() > max_open_) TZ_RETURN_IF_ERROR(CloseAll());
  track_ = track;
  for (const Slice& slice : slices) {
    Tally& tally = open_[uint64_t{row} << 32 | static_cast<uint32_t>(slice.label)];
    Posting& posting = tally.posting;
    if (posting.count == 0 || leaf - posting.first_leaf >= Posting::kLeaves) [[unlikely]] {
      if (posting.count > 0) TZ_RETURN_IF_ERROR(closed_.Add(tally));
      tally = {.posting = {slice.label, track, row, 0, leaf, 0, slice.start},
               .min_duration = slice.duration};
    }
    ++posting.count;
    posting.leaf_mask |= uint64_t{1} << (leaf - posting.first_leaf);
    posting.last_start = slice.start;
    posting.max_duration = std::max(posting.max_duration, slice.duration);
    tally.min_duration = std::min(tally.min_duration, slice.duration);
    tally.total += slice.duration;
    tally.self += slice.self;
  }
  return absl::OkStatus();
}

absl::Status NameIndexWriter::CloseAll() {
  for (const auto& [key, tally] : open_) TZ_RETURN_IF_ERROR(closed_.Add(tally));
  open_.clear();
  return absl::OkStatus();
}

absl::Status NameIndexWriter::Finish(const TrackList& tracks, BlockWriter& blocks) {
  TZ_RETURN_IF_ERROR(CloseAll());
  TZ_ASSIGN_OR_RETURN(SortedStream<Tally> tallies, closed_.Finish());
  SeriesWriter<Posting> postings(blocks, Series::kPostings);
  SeriesWriter<LabelTotal> totals(blocks, Series::kTotals);
  std::vector<LabelTotal> sums;
  while (!tallies.done()) {
    const LabelId label = tallies.front().posting.label;
    for (sums.clear(); !tallies.done() && tallies.front().posting.label == label; tallies.Pop()) {
      const Tally& tally = tallies.front();
      const TrackDescription& track = tracks.description(tally.posting.track);
      Accumulate({label, track.kind, track.is_annotation, tally.posting.count, tally.min_duration,
                  tally.posting.max_duration, tally.total, tally.self},
                 sums);
      TZ_RETURN_IF_ERROR(postings.Add(tally.posting));
    }
    for (const LabelTotal& sum : sums) TZ_RETURN_IF_ERROR(totals.Add(sum));
  }
  TZ_RETURN_IF_ERROR(tallies.status());
  TZ_RETURN_IF_ERROR(postings.Flush());
  return totals.Flush();
}

}  // namespace tracezoom
