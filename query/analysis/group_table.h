#ifndef TRACEZOOM_QUERY_ANALYSIS_GROUP_TABLE_H_
#define TRACEZOOM_QUERY_ANALYSIS_GROUP_TABLE_H_

#include <mutex>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "query/analysis/drain.h"
#include "query/analysis/grouping.h"

namespace tracezoom {

// Adds up the parts of any number of groups, within two thirds of the query's memory.
class GroupTable {
 public:
  explicit GroupTable(const QueryContext& context);

  // Thread-safe.
  absl::Status AddAll(const std::vector<GroupSum>& parts);
  // Gives each whole group once, in no useful order, and empties the table.
  absl::Status Finish(absl::FunctionRef<absl::Status(const GroupSum&)> visit);

 private:
  absl::Status Evict();

  const QueryContext& context_;
  const size_t capacity_;
  std::mutex mutex_;
  absl::flat_hash_map<Fingerprint, GroupSum> sums_;
  ExternalSorter<GroupSum> evicted_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ANALYSIS_GROUP_TABLE_H_
