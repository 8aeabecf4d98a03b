#include "index/write/edge_matcher.h"

#include "absl/container/btree_map.h"
#include "absl/container/btree_set.h"
#include "absl/strings/str_cat.h"
#include "index/model/limits.h"
#include "index/sort/sorted_parts.h"
#include "index/write/link_writer.h"

namespace tracezoom {
namespace {

constexpr Finding kUnendedBegin{Finding::kWarning, "unended_begin",
                                "A slice has no end, and was extended to the end of the trace."};
constexpr Finding kUnbegunEnd{Finding::kWarning, "unbegun_end",
                              "An end has no begin, and was skipped."};

// The begins of one thread or async id that await their ends.
class OpenBegins {
 public:
  size_t size() const { return begins_.size(); }
  bool empty() const { return begins_.empty(); }
  const EdgeRecord& innermost() const { return begins_.rbegin()->second; }

  void Add(const EdgeRecord& begin) {
    begins_.emplace_hint(begins_.end(), ++added_, begin);
    if (begin.name_hash != 0) named_.emplace(begin.name_hash, added_);
  }

  // Takes the innermost with that name, or else the innermost. There must be one.
  EdgeRecord Take(uint32_t name_hash = 0) {
    auto taken = std::prev(begins_.end());
    const auto after = named_.upper_bound({name_hash, added_});
    if (after != named_.begin() && std::prev(after)->first == name_hash) {
      taken = begins_.find(std::prev(after)->second);
    }
    const EdgeRecord begin = taken->second;
    named_.erase({begin.name_hash, taken->first});
    begins_.erase(taken);
    return begin;
  }

 private:
  uint64_t added_ = 0;
  absl::btree_map<uint64_t, EdgeRecord> begins_;          // By their order.
  absl::btree_set<std::pair<uint32_t, uint64_t>> named_;  // Name and order.
};

SliceRecord Until(SliceRecord begin, WidePicos end) {
  begin.duration = Narrow(end - begin.at.time());
  return begin;
}

absl::Status MatchPart(SortedStream<EdgeRecord>& edges, const TimeFrame& frame,
                       ExternalSorter<SliceRecord>::Feed slices,
                       ExternalSorter<LinkRecord>::Feed ends_with_args, Diagnostics& diagnostics) {
  OpenBegins open;
  const auto abandon_open = [&]() -> absl::Status {
    while (!open.empty()) {
      const EdgeRecord begin = open.Take();
      diagnostics.Add(kUnendedBegin, begin.offset);
      TZ_RETURN_IF_ERROR(slices.Add(Until(begin.span, frame.last_end)));
    }
    return absl::OkStatus();
  };

  for (; !edges.done(); edges.Pop()) {
    const EdgeRecord& edge = edges.front();
    if (frame.IsWild(edge.span.at.time())) continue;
    if (!open.empty() && !open.innermost().Matches(edge)) TZ_RETURN_IF_ERROR(abandon_open());
    if (!edge.is_end) {
      if (open.size() == kMaxRows) {
        return absl::ResourceExhaustedError(
            absl::StrCat("more than ", kMaxRows, " slices are open at once at byte ", edge.offset,
                         ", which is the limit. Look for begins whose ends are missing."));
      }
      open.Add(edge);
    } else if (open.empty()) {
      diagnostics.Add(kUnbegunEnd, edge.offset);
    } else {
      SliceRecord slice = Until(open.Take(edge.name_hash).span, edge.span.at.time());
      slice.has_links |= edge.has_args;
      TZ_RETURN_IF_ERROR(slices.Add(slice));
      if (edge.has_args) TZ_RETURN_IF_ERROR(ends_with_args.Add({slice.ordinal, edge.span.ordinal}));
    }
  }
  TZ_RETURN_IF_ERROR(abandon_open());
  TZ_RETURN_IF_ERROR(slices.Flush());
  return ends_with_args.Flush();
}

}  // namespace

absl::Status MatchEdges(Unsorted& unsorted, const TimeFrame& frame, const BuildOptions& options,
                        BlockWriter& blocks, Diagnostics& diagnostics) {
  SortedParts<EdgeRecord> parts(unsorted.edges, [](const EdgeRecord& edge) {
    return EdgeRecord{.key = edge.key, .is_async = edge.is_async};
  });
  SmallSorter<LinkRecord> ends_with_args(options);
  std::vector<Diagnostics> findings(parts.size());
  TZ_RETURN_IF_ERROR(parts.ForEach(options.part_threads(), [&](size_t part, auto& edges) {
    return MatchPart(edges, frame, unsorted.slices.NewFeed(), ends_with_args.NewFeed(),
                     findings[part]);
  }));
  for (const Diagnostics& of_part : findings) diagnostics.Merge(of_part);
  return WriteLinks(ends_with_args, Series::kEnds, blocks, options.part_threads());
}

}  // namespace tracezoom
