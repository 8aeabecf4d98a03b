#ifndef TRACEZOOM_INDEX_BASE_CGROUP_H_
#define TRACEZOOM_INDEX_BASE_CGROUP_H_

#include <cstdint>
#include <optional>
#include <string>

namespace tracezoom {

// The tightest CPU quota of this process's control group and those above it, in cores, rounded up.
// This is how a container's CPU limit is enforced, under cgroup v1 or v2. Gives nothing if there is
// no quota or it cannot be read. /proc and the mounts that it names are looked for under `root`.
std::optional<int> CgroupCpuLimit(const std::string& root = "");

// The machine's memory, or the tightest limit of those control groups if that is less.
uint64_t AvailableMemoryBytes(const std::string& root = "");

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_BASE_CGROUP_H_
