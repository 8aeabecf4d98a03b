#include "query/engine/viewport.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "query/engine/prefetch.h"
#include "query/engine/row_items.h"
#include "query/engine/viewport_builder.h"

namespace tracezoom {

absl::StatusOr<RowChoice> RowChoice::Parse(absl::string_view text) {
  RowChoice rows{.collapsed = text == "collapsed"};
  if (rows.collapsed) return rows;
  const std::vector<absl::string_view> bounds = absl::StrSplit(text, '-');
  if (bounds.size() <= 2 && absl::SimpleAtoi(bounds.front(), &rows.first) &&
      (bounds.back().empty() || absl::SimpleAtoi(bounds.back(), &rows.last)) &&
      rows.first <= rows.last) {
    return rows;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("\"", text, "\" is no range of rows, such as 3, 0-39, 40- or collapsed"));
}

absl::StatusOr<api::Viewport> QueryViewport(const Run& run, const ViewportRequest& request,
                                            const QueryContext& context) {
  TZ_ASSIGN_OR_RETURN(const Window window, ResolveWindow(run, request.scope));
  TZ_ASSIGN_OR_RETURN(const std::vector<const Track*> tracks, ResolveTracks(run, request.scope));
  TZ_RETURN_IF_ERROR(context.CheckWanted());
  PrefetchViewport(tracks, request, window);
  size_t gather_limit = 2 * kSummariesAtOnce;
  const auto build = [&](Allowance& allowance) {
    return BuildViewport(tracks, request, window, context, allowance, gather_limit);
  };
  // Enough for the reader and a screenful. With 16 MB each, 64 clients got half as many answers.
  constexpr size_t kUsualBytes = 2'500'000;
  return BuildWithinAllowance(context, kUsualBytes, build);
}

}  // namespace tracezoom
