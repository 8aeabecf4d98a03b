#include "query/catalog/derive_tables.h"

#include "index/base/out_of_memory.h"
#include "index/read/index.h"
#include "query/catalog/graph_capture_set.h"
#include "query/work/collectives/collective_table.h"
#include "query/work/paths/walk.h"
#include "query/work/steps/step_totals.h"

namespace tracezoom {
namespace {

absl::Status DeriveFor(const std::string& folder, const PieceSource& trace,
                       const GraphCaptureSet& captures, const std::shared_ptr<ReadCaches>& caches,
                       const QueryContext& context) {
  TZ_RETURN_IF_ERROR(CheckMemoryReserve());
  Run::Parts parts{.hosts = std::vector<Host>(1)};
  TZ_ASSIGN_OR_RETURN(stored::Manifest manifest, ReadManifest(folder));
  Index::List of_trace = captures.For(trace, manifest);
  TZ_ASSIGN_OR_RETURN(parts.hosts[0].pieces.emplace_back().index,
                      Index::Open(folder, std::move(manifest), caches, std::move(of_trace)));
  const Run run(std::move(parts));
  const Piece& piece = run.hosts()[0].pieces[0];
  // Each makes the tables that it is made from.
  TZ_RETURN_IF_ERROR(CollectiveTable::Open(piece, context).status());
  // The totals take a pass over every slice. Without devices that would be most of the work here,
  // and it is left to the first query that wants them.
  if (!HasDeviceTracks(piece)) return absl::OkStatus();
  return ReadStepTotals(piece, /*may_make=*/true, context).status();
}

}  // namespace

void DeriveTables(std::span<const std::string> index_folders, std::span<const BatchFile> traces,
                  const IndexOptions& options, BatchProgress& progress,
                  const std::function<bool()>& is_abandoned, size_t least_bytes) {
  const auto caches = std::make_shared<ReadCaches>(options.memory_bytes / 4);
  const auto captures = GraphCaptureSet::Ensure(traces, options, caches, progress);
  if (!captures.ok()) return;
  std::vector<absl::Status> results(index_folders.size());
  // Works on `count` hosts side by side.
  const auto derive = [&](size_t first, size_t count) {
    MemoryBudget budget(std::max(options.memory_bytes, least_bytes));
    const QueryContext all{
        is_abandoned, options.threads,
        std::make_shared<MemoryAccount>(budget, 0, is_abandoned, options.memory_bytes / 4)};
    QueryContext share = all;
    share.threads = std::max(1, options.threads / std::max(static_cast<int>(count), 1));
    ForSegments(count, all, [&](size_t place) {
      const size_t i = first + place;
      results[i] = DeriveFor(index_folders[i], traces[i].piece, *captures, caches, share);
      return all.CheckWanted();
    }).IgnoreError();
  };
  derive(0, results.size());
  for (size_t i = 0; i < results.size() && !is_abandoned(); ++i) {
    if (absl::IsOutOfRange(results[i])) derive(i, 1);
  }
}

}  // namespace tracezoom
