#include "index/write/track_layout.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "index/model/limits.h"

namespace tracezoom {

[[gnu::flatten]] absl::Status TrackLayout::Place(const Slice& slice, bool is_annotation) {
  TZ_RETURN_IF_ERROR(CloseThrough(slice.start));
  const uint32_t row = taken_.FirstFreeFrom(open_.Cover(slice.start, slice.end()));
  if (row >= kMaxRows) {
    return absl::ResourceExhaustedError(
        absl::StrCat("it needs more than ", kMaxRows, " rows, which is the limit"));
  }
  if (slice.duration == 0) return sink_->Add(row, slice);

  if (row == 0) {
    TZ_RETURN_IF_ERROR(WriteOverhangBefore(slice.start));
    top_row_end_ = slice.end();
  }
  if (slice.end() > furthest_.end()) furthest_ = slice;
  if (row >= rows_.size()) rows_.resize(row + 1);
  rows_[row] = {slice, is_annotation};
  taken_.Take(row);
  open_.Insert(slice.start, slice.end(), row);
  return absl::OkStatus();
}

absl::StatusOr<Slice*> TrackLayout::SliceAround(Picos time) {
  TZ_RETURN_IF_ERROR(CloseThrough(time - 1));
  Slice* last_resort = nullptr;
  Slice* around = nullptr;
  open_.VisitFirstEnding([&](const OpenSlices::Entry& open) {
    OpenRow& row = rows_[open.row];
    if (open.end > time && !row.is_annotation) around = &row.slice;
    if (last_resort == nullptr) last_resort = &row.slice;
    return around == nullptr;
  });
  return around != nullptr ? around : last_resort;
}

absl::Status TrackLayout::Finish() {
  TZ_RETURN_IF_ERROR(CloseThrough(kMaxPicos));
  return WriteOverhangBefore(kMaxPicos);
}

std::vector<std::pair<uint32_t, Slice>> TrackLayout::ListOpen() const {
  std::vector<std::pair<uint32_t, Slice>> slices;
  for (OpenSlices open = open_; !open.empty();) {
    const OpenSlices::Entry entry = open.PopFirst();
    slices.emplace_back(entry.row, rows_[entry.row].slice).second.self = entry.self;
  }
  return slices;
}

absl::Status TrackLayout::CloseThrough(Picos time) {
  while (!open_.empty() && open_.first_end() <= time) {
    const OpenSlices::Entry ended = open_.PopFirst();
    taken_.Release(ended.row);
    Slice& slice = rows_[ended.row].slice;
    slice.self = ended.self;
    TZ_RETURN_IF_ERROR(sink_->Add(ended.row, slice));
  }
  return absl::OkStatus();
}

absl::Status TrackLayout::WriteOverhangBefore(Picos time) {
  const Picos end = std::min(time, furthest_.end());
  if (end <= top_row_end_) return absl::OkStatus();
  Slice overhang = furthest_;
  overhang.start = top_row_end_;
  overhang.self = overhang.duration = end - top_row_end_;
  overhang.may_have_links = true;  // A flow point may yet bind to it.
  return sink_->AddOverhang(overhang);
}

}  // namespace tracezoom
