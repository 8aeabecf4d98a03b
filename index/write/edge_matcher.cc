#include "index/write/edge_matcher.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "index/model/limits.h"
#include "index/write/link_writer.h"

namespace tracezoom {
namespace {

constexpr Finding kUnendedBegin{Finding::kWarning, "unended_begin",
                                "A slice has no end, and was extended to the end of the trace."};
constexpr Finding kUnbegunEnd{Finding::kWarning, "unbegun_end",
                              "An end has no begin, and was skipped."};

// The innermost begin with the end's name, or else the innermost.
size_t BeginFor(const std::vector<EdgeRecord>& open, const EdgeRecord& end) {
  for (size_t i = end.name_hash == 0 ? 0 : open.size(); i-- > 0;) {
    if (open[i].name_hash == end.name_hash) return i;
  }
  return open.size() - 1;
}

SliceRecord Until(SliceRecord begin, WidePicos end) {
  begin.duration = Narrow(end - begin.at.time());
  return begin;
}

}  // namespace

absl::Status MatchEdges(Unsorted& unsorted, const TimeFrame& frame, const BuildOptions& options,
                        BlockWriter& blocks, Diagnostics& diagnostics) {
  TZ_ASSIGN_OR_RETURN(SortedStream<EdgeRecord> edges, unsorted.edges.Finish());
  SmallSorter<LinkRecord> ends_with_args(options);
  std::vector<EdgeRecord> open;
  const auto abandon_open = [&]() -> absl::Status {
    for (; !open.empty(); open.pop_back()) {
      diagnostics.Add(kUnendedBegin, open.back().offset);
      TZ_RETURN_IF_ERROR(unsorted.slices.Add(Until(open.back().span, frame.last_end)));
    }
    return absl::OkStatus();
  };

  for (; !edges.done(); edges.Pop()) {
    const EdgeRecord& edge = edges.front();
    if (frame.IsWild(edge.span.at.time())) continue;
    if (!open.empty() && !open.back().Matches(edge)) TZ_RETURN_IF_ERROR(abandon_open());
    if (!edge.is_end) {
      if (open.size() == kMaxRows) {
        return absl::ResourceExhaustedError(
            absl::StrCat("more than ", kMaxRows, " slices are open at once at byte ", edge.offset,
                         ", which is the limit. Look for begins whose ends are missing."));
      }
      open.push_back(edge);
    } else if (open.empty()) {
      diagnostics.Add(kUnbegunEnd, edge.offset);
    } else {
      const auto begin = open.begin() + static_cast<ptrdiff_t>(BeginFor(open, edge));
      SliceRecord slice = Until(begin->span, edge.span.at.time());
      open.erase(begin);
      slice.has_links |= edge.has_args;
      TZ_RETURN_IF_ERROR(unsorted.slices.Add(slice));
      if (edge.has_args) TZ_RETURN_IF_ERROR(ends_with_args.Add({slice.ordinal, edge.span.ordinal}));
    }
  }
  TZ_RETURN_IF_ERROR(edges.status());
  TZ_RETURN_IF_ERROR(abandon_open());
  return WriteLinks(ends_with_args, Series::kEnds, blocks);
}

}  // namespace tracezoom
