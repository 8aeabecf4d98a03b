#include "index/read/node_list.h"

#include <algorithm>
#include <bit>
#include <span>

namespace tracezoom {

absl::StatusOr<Node> NodeList::At(uint64_t place, int above) {
  if (place >= size(above)) return index_->Damaged();
  const uint64_t width = PageNodesAtHeight(above);
  TZ_RETURN_IF_ERROR(Load(place >> std::countr_zero(width)));
  uint64_t in_page = place & (width - 1);
  for (int lower = 0; lower < above; ++lower) in_page += NodesInPage(lower);
  if (in_page >= page_->size()) return index_->Damaged();
  return (*page_)[in_page];
}

absl::StatusOr<uint64_t> NodeList::FirstReaching(int64_t key) {
  uint64_t low = 0;
  uint64_t high = (size_ + kPageNodes - 1) / kPageNodes;
  // The next key is often near the last, so the search starts at the page in hand.
  for (uint64_t page = page_ ? page_number_ : high / 2; low < high; page = (low + high) / 2) {
    TZ_RETURN_IF_ERROR(Load(page));
    const std::span nodes(page_->data(), std::min<size_t>(NodesInPage(0), page_->size()));
    if (nodes.back().last < key) {
      low = page + 1;
    } else if (nodes.front().last >= key) {
      high = page;
    } else {
      const auto node = std::ranges::lower_bound(nodes, key, {}, &Node::last);
      return page * kPageNodes + (node - nodes.begin());
    }
  }
  return std::min(low * kPageNodes, size_);
}

absl::Status NodeList::Load(uint64_t page) {
  if (page_ && page_number_ == page) return absl::OkStatus();
  TZ_ASSIGN_OR_RETURN(page_, index_->ReadPage(key_, page));
  page_number_ = page;
  return absl::OkStatus();
}

uint64_t NodeList::NodesInPage(int above) const {
  const uint64_t width = PageNodesAtHeight(above);
  return std::min(width, size(above) - page_number_ * width);
}

}  // namespace tracezoom
