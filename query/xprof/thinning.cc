#include "query/xprof/thinning.h"

#include <algorithm>
#include <array>
#include <limits>

namespace tracezoom {
namespace {

bool Contains(const Window& outer, const Window& inner) {
  return outer.start <= inner.start && inner.end <= outer.end && inner.start < outer.end;
}

// What became of the items of one row.
class RowRecord {
 public:
  enum Verdict { kNoParent, kParentSent, kParentMayBeMissing };

  void Clear() { entries_.clear(); }
  void Add(const Window& item, const Window& longest, bool is_sent) {
    entries_.push_back({item, longest, is_sent});
  }

  // Fastest when slices are asked about in time order.
  Verdict Judge(const Window& slice) {
    if (next_ > entries_.size() || (next_ > 0 && entries_[next_ - 1].item.start > slice.start)) {
      next_ = 0;
    }
    while (next_ < entries_.size() && entries_[next_].item.start <= slice.start) ++next_;
    if (next_ == 0) return kNoParent;
    const auto& [item, longest, is_sent] = entries_[next_ - 1];
    if (Contains(longest, slice)) return is_sent ? kParentSent : kParentMayBeMissing;
    const bool could_fit = slice.end - slice.start <= longest.end - longest.start;
    return could_fit && Contains(item, slice) ? kParentMayBeMissing : kNoParent;
  }

 private:
  struct Entry {
    Window item;
    Window longest;
    bool is_sent;  // The longest.
  };
  std::vector<Entry> entries_;
  size_t next_ = 0;
};

class Thinner {
 public:
  Thinner(const Window& window, int level, size_t limit, std::vector<ChosenSlice>& chosen)
      : window_(window), level_(level), limit_(limit), chosen_(chosen) {}

  // False if there are too many.
  absl::StatusOr<bool> AddTrack(const Track& track) {
    has_left_out_ = false;
    for (uint32_t row = 0; row < track.rows; ++row) {
      const int level = row < kFinestRows ? level_ : std::min(level_ + 1, kMaxLevel);
      TZ_ASSIGN_OR_RETURN(const auto* items, reader_.ReadRow(track, row, window_, level, limit_));
      if (items->size() > limit_ - chosen_.size()) return false;
      AddRow(track, row, level, *items);
    }
    return true;
  }

 private:
  // The rows below these have buckets twice as wide. With the same buckets in all rows, answers on
  // a JAX profile were up to 2.3 times the size of XProf's.
  static constexpr uint32_t kFinestRows = 2;
  // A parent lies in the row above, unless slices overlap without nesting. It is looked for only so
  // far up, to keep the work linear.
  static constexpr uint32_t kRowsRemembered = 32;

  void AddRow(const Track& track, uint32_t row, int level, const std::vector<PieceItem>& items) {
    RowRecord& record = rows_[row % rows_.size()];
    record.Clear();
    bool leaves_out = false;
    for (const PieceItem& item : items) {
      const Window longest{item.longest_start,
                           WrappingSum(item.longest_start, item.longest_duration)};
      // Whatever contains a slice that fills a bucket does so too, and is sent.
      const bool is_sent = window_.Shows(longest.start, longest.end) &&
                           (item.short_from_level() > level || IsPlaceable(longest, row));
      record.Add({item.start, item.end()}, longest, is_sent);
      leaves_out |= !is_sent || item.count > 1;
      if (!is_sent) continue;
      chosen_.push_back({{.start = item.longest_start,
                          .duration = item.longest_duration,
                          .ordinal = item.ordinal,
                          .label = item.label,
                          .may_have_links = item.may_have_links && item.count == 1},
                         item.piece,
                         &track,
                         row});
    }
    has_left_out_ |= leaves_out;
  }

  bool IsPlaceable(const Window& slice, uint32_t row) {
    if (!has_left_out_) return true;
    for (uint32_t up = 1; up <= std::min(row, kRowsRemembered); ++up) {
      const RowRecord::Verdict verdict = rows_[(row - up) % rows_.size()].Judge(slice);
      if (verdict != RowRecord::kNoParent) return verdict == RowRecord::kParentSent;
    }
    return row <= kRowsRemembered;
  }

  const Window window_;
  const int level_;
  const size_t limit_;
  std::vector<ChosenSlice>& chosen_;
  RowItemReader reader_;
  std::array<RowRecord, kRowsRemembered + 1> rows_;
  bool has_left_out_ = false;  // In the track's rows so far.
};

}  // namespace

absl::StatusOr<std::vector<ChosenSlice>> ThinSlices(const Host& host, const Window& window,
                                                    int level, size_t limit) {
  std::vector<ChosenSlice> chosen;
  for (bool fits = false; !fits; level = std::min(level + 2, kMaxLevel)) {
    if (level == kMaxLevel) limit = std::numeric_limits<uint32_t>::max();
    chosen.clear();
    Thinner thinner(window, level, limit, chosen);
    fits = true;
    for (auto track = host.tracks.begin(); fits && track != host.tracks.end(); ++track) {
      if (track->kind == TrackKind::kCounter) continue;
      TZ_ASSIGN_OR_RETURN(fits, thinner.AddTrack(*track));
    }
  }
  return chosen;
}

}  // namespace tracezoom
