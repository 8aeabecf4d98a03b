#include "query/analysis/group_table.h"

#include <optional>

namespace tracezoom {

// A map that has just grown is half empty.
GroupTable::GroupTable(const QueryContext& context)
    : context_(context),
      capacity_(context.memory_bytes / 3 / (2 * sizeof(*sums_.begin()))),
      evicted_(context.memory_bytes / 3, context.scratch_folder) {}

absl::Status GroupTable::AddAll(const std::vector<GroupSum>& parts) {
  const std::lock_guard lock(mutex_);
  for (const GroupSum& part : parts) {
    const auto [sum, is_new] = sums_.try_emplace(part.key, part);
    if (!is_new) sum->second.figures.Add(part.figures);
    if (sums_.size() > capacity_) TZ_RETURN_IF_ERROR(Evict());
  }
  return absl::OkStatus();
}

absl::Status GroupTable::Evict() {
  for (const auto& [key, sum] : sums_) TZ_RETURN_IF_ERROR(evicted_.Add(sum));
  sums_.clear();
  return absl::OkStatus();
}

absl::Status GroupTable::Finish(absl::FunctionRef<absl::Status(const GroupSum&)> visit) {
  TZ_RETURN_IF_ERROR(Evict());
  std::optional<GroupSum> open;
  TZ_RETURN_IF_ERROR(Drain(evicted_, context_, [&](const GroupSum& part) -> absl::Status {
    if (open && open->key == part.key) {
      open->figures.Add(part.figures);
      return absl::OkStatus();
    }
    if (open) TZ_RETURN_IF_ERROR(visit(*open));
    open = part;
    return absl::OkStatus();
  }));
  return open ? visit(*open) : absl::OkStatus();
}

}  // namespace tracezoom
