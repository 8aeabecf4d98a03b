#include "index/write/track_writer.h"

namespace tracezoom {

TrackWriter::TrackWriter(TrackNumber track, const BuildOptions& options, const Outputs& outputs)
    : track_(track),
      max_open_rows_(options.open_rows()),
      outputs_(outputs),
      overhang_(track, kOverhangRow, outputs.blocks, outputs.queue),
      deep_slices_(options) {}

absl::Status TrackWriter::AddToNewOrDeepRow(uint32_t row, const Slice& slice) {
  while (rows_.size() <= row && rows_.size() < max_open_rows_) {
    rows_.push_back(NewRow(rows_.size()));
  }
  if (row < rows_.size()) return rows_[row]->Add(slice);
  return deep_slices_.Add({row, deep_slices_.size(), slice});
}

std::unique_ptr<RowWriter<Slice>> TrackWriter::NewRow(uint32_t row) {
  return std::make_unique<RowWriter<Slice>>(
      track_, row, outputs_.blocks, outputs_.queue,
      [this, row](uint64_t leaf, const std::vector<Slice>& slices) {
        return outputs_.names.AddLeaf(track_, row, leaf, slices);
      });
}

absl::Status TrackWriter::Finish(TrackContents& contents) {
  TZ_ASSIGN_OR_RETURN(contents.overhang_size, overhang_.Finish());
  for (const auto& row : std::exchange(rows_, {})) {
    TZ_ASSIGN_OR_RETURN(contents.row_sizes.emplace_back(), row->Finish());
  }
  TZ_ASSIGN_OR_RETURN(SortedStream<DeepSlice> deep, deep_slices_.Finish());
  while (!deep.done()) {
    const uint32_t number = contents.row_sizes.size();
    const auto row = NewRow(number);
    for (; !deep.done() && deep.front().row == number; deep.Pop()) {
      TZ_RETURN_IF_ERROR(row->Add(deep.front().slice));
    }
    TZ_ASSIGN_OR_RETURN(contents.row_sizes.emplace_back(), row->Finish());
  }
  return deep.status();
}

}  // namespace tracezoom
