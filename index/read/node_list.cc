#include "index/read/node_list.h"

#include <algorithm>

namespace tracezoom {

absl::StatusOr<Node> NodeList::At(uint64_t place) {
  if (place >= size_) return index_->Damaged();
  TZ_RETURN_IF_ERROR(Load(place / kPageNodes));
  if (place % kPageNodes >= page_->size()) return index_->Damaged();
  return (*page_)[place % kPageNodes];
}

absl::StatusOr<uint64_t> NodeList::FirstReaching(int64_t key) {
  uint64_t low = 0;
  uint64_t high = (size_ + kPageNodes - 1) / kPageNodes;
  // The next key is often near the last, so the search starts at the page in hand.
  for (uint64_t page = page_ ? page_number_ : high / 2; low < high; page = (low + high) / 2) {
    TZ_RETURN_IF_ERROR(Load(page));
    if (page_->back().last < key) {
      low = page + 1;
    } else if (page_->front().last >= key) {
      high = page;
    } else {
      const auto node = std::ranges::lower_bound(*page_, key, {}, &Node::last);
      return page * kPageNodes + (node - page_->begin());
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

}  // namespace tracezoom
