#include "ingest/formats/xplane/large_types.h"

namespace tracezoom {

std::optional<LargeTypes::Type> LargeTypes::Find(uint64_t id) {
  if (!has_types_) return std::nullopt;
  const absl::MutexLock lock(&mutex_);
  const auto found = types_.find(id);
  if (found == types_.end()) return std::nullopt;
  return found->second;
}

absl::StatusOr<LargeTypes::Type> LargeTypes::Add(uint64_t id, Type type) {
  const absl::MutexLock lock(&mutex_);
  if (const auto found = types_.find(id); found != types_.end()) return found->second;
  for (absl::string_view* text : {&type.label.name, &type.label.category, &type.label.args}) {
    TZ_ASSIGN_OR_RETURN(*text, texts_.Copy(*text));
  }
  for (auto& [role, stat] : type.role_stats) {
    TZ_ASSIGN_OR_RETURN(stat.text, texts_.Copy(stat.text));
  }
  types_.emplace(id, type);
  has_types_ = true;
  return type;
}

void LargeTypes::ReleaseMemory() {
  const absl::MutexLock lock(&mutex_);
  texts_.ReleaseMemory();
}

}  // namespace tracezoom
