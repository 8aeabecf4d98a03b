#include "index/base/cgroup.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tracezoom {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// Reads the limit that one group sets.
using LimitReader = int64_t (*)(const std::string& folder, bool is_v1);

// The group of this process in the hierarchy that has some controller.
struct Group {
  bool is_v1 = false;
  std::string path;
};

bool Lists(absl::string_view controllers, absl::string_view controller) {
  return absl::StrContains(absl::StrCat(",", controllers, ","), absl::StrCat(",", controller, ","));
}

// A line is ID:CONTROLLERS:PATH, and that of v2 names no controllers. Where both versions are
// mounted, a controller that v1 lists is absent from v2.
Group FindGroup(const std::string& root, absl::string_view controller) {
  Group group;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    if (Lists(fields[1], controller)) return {.is_v1 = true, .path = fields[2]};
    if (fields[1].empty()) group.path = fields[2];
  }
  return group;
}

// No quota is written as -1 in v1, and as "max" in v2.
int64_t CoresAllowedBy(const std::string& folder, bool is_v1) {
  int64_t quota_us = 0;
  int64_t period_us = 0;
  if (is_v1) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota_us;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period_us;
  } else {
    std::ifstream(folder + "/cpu.max") >> quota_us >> period_us;
  }
  if (quota_us <= 0 || period_us <= 0) return kUnlimited;
  return (quota_us - 1) / period_us + 1;
}

// No limit is written as a huge number in v1, and as "max" in v2.
int64_t BytesAllowedBy(const std::string& folder, bool is_v1) {
  int64_t bytes = 0;
  std::ifstream(folder + (is_v1 ? "/memory.limit_in_bytes" : "/memory.max")) >> bytes;
  return bytes > 0 ? bytes : kUnlimited;
}

// `mount` is a line of mountinfo: ID PARENT DEVICE TOP FOLDER OPTIONS... - TYPE SOURCE CONTROLLERS.
// It shows the groups from TOP down, which in a container is often the container's own.
int64_t LimitUnder(const std::string& root, absl::string_view mount, const Group& group,
                   absl::string_view controller, LimitReader read) {
  const std::vector<absl::string_view> fields = absl::StrSplit(mount, ' ');
  if (fields.size() < 10) return kUnlimited;
  const absl::string_view type = fields[fields.size() - 3];
  const bool has_controller =
      group.is_v1 ? type == "cgroup" && Lists(fields.back(), controller) : type == "cgroup2";
  const std::string path = group.path + "/";
  absl::string_view below = path;
  if (!has_controller || !absl::ConsumePrefix(&below, absl::StripSuffix(fields[3], "/")) ||
      !absl::StartsWith(below, "/") || absl::StrContains(below, "/../")) {
    return kUnlimited;
  }
  std::string folder = absl::StrCat(root, fields[4]);
  int64_t limit = read(folder, group.is_v1);
  for (const absl::string_view name : absl::StrSplit(below, '/', absl::SkipEmpty())) {
    absl::StrAppend(&folder, "/", name);
    limit = std::min(limit, read(folder, group.is_v1));
  }
  return limit;
}

int64_t TightestLimit(const std::string& root, absl::string_view controller, LimitReader read) {
  const Group group = FindGroup(root, controller);
  int64_t limit = kUnlimited;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  for (std::string mount; std::getline(mounts, mount);) {
    limit = std::min(limit, LimitUnder(root, mount, group, controller, read));
  }
  return limit;
}

}  // namespace

std::optional<int> CgroupCpuLimit(const std::string& root) {
  const int64_t cores = TightestLimit(root, "cpu", CoresAllowedBy);
  if (cores >= std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(cores);
}

uint64_t AvailableMemoryBytes(const std::string& root) {
  const int64_t installed = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  return std::clamp<int64_t>(installed, 0, TightestLimit(root, "memory", BytesAllowedBy));
}

}  // namespace tracezoom
