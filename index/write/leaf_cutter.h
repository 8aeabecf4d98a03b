#ifndef TRACEZOOM_INDEX_WRITE_LEAF_CUTTER_H_
#define TRACEZOOM_INDEX_WRITE_LEAF_CUTTER_H_

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "index/write/row_tree.h"

namespace tracezoom {

// Consecutive leaves of a row, which any thread may write.
template <typename Event>
struct ReadyLeaves {
  std::shared_ptr<RowTree<Event>> tree;
  uint64_t first_leaf = 0;
  // Their events are those of both.
  std::vector<Event> head;  // At most a leaf.
  std::vector<Event> rest;
  bool ends_row = false;

  // Adds them to the tree, and shows each to `observe` with the arguments of RowTree::AddLeaf().
  template <typename Observer>
  absl::Status Write(const Observer& observe) && {
    const std::vector<Event> events = std::move(rest);
    std::vector<Event> leaf = std::move(head);
    auto next = events.begin();
    for (uint64_t number = first_leaf; !leaf.empty() || next != events.end(); ++number) {
      const auto end = next + std::min<size_t>(kBlockEvents - leaf.size(), events.end() - next);
      leaf.insert(leaf.end(), next, end);
      next = end;
      const bool is_last = ends_row && next == events.end();
      TZ_RETURN_IF_ERROR(observe(number, leaf, is_last));
      TZ_RETURN_IF_ERROR(tree->AddLeaf(number, leaf, is_last));
      leaf.clear();
    }
    return absl::OkStatus();
  }
};

// Cuts a row into leaves. This is the one step of writing a row that must go in order, and it
// copies at most a leaf, however many events it is given. Not thread-safe.
template <typename Event>
class LeafCutter {
 public:
  LeafCutter(TrackNumber track, uint32_t row, BlockWriter& blocks, int overview_level)
      : tree_(std::make_shared<RowTree<Event>>(track, row, blocks, overview_level)) {}

  // Takes the row's next events, and gives the leaves that are now ready. A leaf is held back until
  // it is known whether it is the last.
  ReadyLeaves<Event> Add(std::vector<Event> events, bool ends_row) {
    ReadyLeaves<Event> ready{tree_, (size_ - held_.size()) / kBlockEvents, {}, {}, ends_row};
    size_ += events.size();
    if (!ends_row && held_.size() + events.size() <= kBlockEvents) {
      held_.insert(held_.end(), events.begin(), events.end());
      return ready;
    }
    ready.head = std::exchange(held_, {});
    if (!ends_row) {
      const auto held = events.end() - ((size_ - 1) % kBlockEvents + 1);
      held_.assign(held, events.end());
      events.erase(held, events.end());
    }
    ready.rest = std::move(events);
    return ready;
  }

  const RowTree<Event>& tree() const { return *tree_; }
  uint64_t size() const { return size_; }

 private:
  std::shared_ptr<RowTree<Event>> tree_;
  std::vector<Event> held_;
  uint64_t size_ = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_LEAF_CUTTER_H_
