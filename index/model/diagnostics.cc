#include "index/model/diagnostics.h"

#include <algorithm>

namespace tracezoom {

void Diagnostics::Add(const Finding& finding, std::optional<uint64_t> offset, uint64_t count) {
  if (count == 0) return;
  auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                    [&](const Entry& e) { return e.kind < finding.kind; });
  if (entry == entries_.end() || entry->kind != finding.kind) {
    entry = entries_.insert(entry, {finding.severity, std::string(finding.kind)});
  }
  if (entry->count == 0 || (offset && (!entry->first_offset || offset < entry->first_offset))) {
    entry->first_offset = offset;
    entry->message = std::string(finding.message);
  }
  entry->count += count;
}

void Diagnostics::Merge(const Diagnostics& other) {
  for (const Entry& entry : other.entries_) {
    Add({entry.severity, entry.kind, entry.message}, entry.first_offset, entry.count);
  }
}

}  // namespace tracezoom
