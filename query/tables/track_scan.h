#ifndef TRACEZOOM_QUERY_TABLES_TRACK_SCAN_H_
#define TRACEZOOM_QUERY_TABLES_TRACK_SCAN_H_

#include "query/scan/scan.h"

namespace tracezoom {

// Gives `read` a cursor for each track of each piece that may have a selected slice, host by host.
// A cursor's slices come by start, and a parent before its children. That is near the order in
// which arguments and arrows are stored, so their blocks are seldom decoded twice.
absl::Status ScanByTrack(const Selection& selection, const ScanColumns& columns,
                         const QueryContext& context,
                         absl::FunctionRef<absl::Status(const TrackPart&, ScanCursor&)> read);

// What that holds at most, if `read` holds `reader_bytes` for a part.
size_t ScanByTrackBytes(const Selection& selection, const ScanColumns& columns,
                        const QueryContext& context,
                        size_t (*reader_bytes)(const TrackPart&) = nullptr);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_TABLES_TRACK_SCAN_H_
