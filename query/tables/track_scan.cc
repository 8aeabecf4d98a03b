#include "query/tables/track_scan.h"

#include <algorithm>

#include "query/scan/time_merge.h"

namespace tracezoom {

absl::Status ScanByTrack(const Selection& selection, const ScanColumns& columns,
                         const QueryContext& context,
                         absl::FunctionRef<absl::Status(const TrackPart&, ScanCursor&)> read) {
  for (const SelectedPiece& piece : selection.pieces()) {
    TZ_ASSIGN_OR_RETURN(const ScanPlan plan, ScanPlan::Make(selection, piece, context));
    for (auto first = plan.ranges().begin(); first != plan.ranges().end();) {
      const auto end = std::find_if(first, plan.ranges().end(), [&](const LeafRange& range) {
        return range.track != first->track;
      });
      ScanCursor cursor(MergeByTime(plan, {first, end}), selection, columns);
      TZ_RETURN_IF_ERROR(read({piece.piece, first->track}, cursor));
      TZ_RETURN_IF_ERROR(cursor.status());
      first = end;
    }
  }
  return absl::OkStatus();
}

size_t ScanByTrackBytes(const Selection& selection, const ScanColumns& columns,
                        const QueryContext& context, size_t (*reader_bytes)(const TrackPart&)) {
  size_t most = 0;
  for (const SelectedPiece& piece : selection.pieces()) {
    for (const TrackPart& part : piece.parts) {
      most = std::max(most, TimeMergeBytes({&part, 1}) + (reader_bytes ? reader_bytes(part) : 0));
    }
  }
  QueryContext on_one_thread = context;
  on_one_thread.threads = 1;
  // A track may have a million rows, and must not be refused for that.
  return std::min(most + ParallelScanBytes(selection, columns, on_one_thread),
                  context.memory_bytes);
}

}  // namespace tracezoom
