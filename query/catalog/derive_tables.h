#ifndef TRACEZOOM_QUERY_CATALOG_DERIVE_TABLES_H_
#define TRACEZOOM_QUERY_CATALOG_DERIVE_TABLES_H_

#include <span>

#include "ingest/indexing/batch.h"
#include "query/base/query_context.h"

namespace tracezoom {

// A host's steps cannot spill, and this budget has room for a million.
inline constexpr size_t kLeastDerivingBytes = size_t{512} << 20;

// Makes the tables that queries derive from each index, so that the first query need not. One that
// fails is left for that query to report. `traces` has the trace of each folder, and their graph
// captures are indexed first.
//
// Hosts share a budget of the options' memory, or `least_bytes` if that is more. One that does not
// fit is tried again alone.
void DeriveTables(std::span<const std::string> index_folders, std::span<const BatchFile> traces,
                  const IndexOptions& options, BatchProgress& progress,
                  const std::function<bool()>& is_abandoned,
                  size_t least_bytes = kLeastDerivingBytes);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_CATALOG_DERIVE_TABLES_H_
