#include "index/base/cgroup.h"

#include "absl/strings/str_cat.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

class Cgroup : public testing::Test {
 protected:
  void Describe(absl::string_view groups, absl::string_view mounts) {
    root_.Write("proc/self/cgroup", groups);
    root_.Write("proc/self/mountinfo", absl::StrCat("1 0 8:1 / / rw - ext4 /dev/a rw\n", mounts));
  }
  void SetV1(const std::string& folder, absl::string_view quota) {
    root_.Write(folder + "/cpu.cfs_quota_us", quota);
    root_.Write(folder + "/cpu.cfs_period_us", "100000\n");
  }
  std::optional<int> Limit() const { return CgroupCpuLimit(root_.path()); }

  static constexpr char kV2Mount[] = "2 1 0:2 / /cg rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";
  TempFolder root_;
};

TEST_F(Cgroup, NoFilesMeanNoLimit) { EXPECT_EQ(Limit(), std::nullopt); }

TEST_F(Cgroup, AQuotaIsRoundedUpToWholeCores) {
  Describe("0::/\n", kV2Mount);
  const std::pair<const char*, std::optional<int>> cases[] = {
      {"200000 100000\n", 2}, {"200001 100000\n", 3}, {"1000 100000\n", 1}, {"150000 50000\n", 3},
      {"max 100000\n", {}},   {"100000 0\n", {}},     {"100000\n", {}},     {"", {}}};
  for (const auto& [text, cores] : cases) {
    root_.Write("cg/cpu.max", text);
    EXPECT_EQ(Limit(), cores) << text;
  }
}

TEST_F(Cgroup, MemoryIsTheMachinesUnlessAGroupAllowsLess) {
  const uint64_t installed = AvailableMemoryBytes(root_.path());
  EXPECT_GT(installed, 1 << 20);
  Describe("0::/pod/box\n", kV2Mount);
  root_.Write("cg/pod/box/memory.max", "max\n");
  EXPECT_EQ(AvailableMemoryBytes(root_.path()), installed);
  root_.Write("cg/pod/memory.max", "70000\n");
  EXPECT_EQ(AvailableMemoryBytes(root_.path()), 70'000);

  Describe("4:memory:/\n", "2 1 0:2 / /v1 rw shared:4 - cgroup cgroup rw,memory\n");
  root_.Write("v1/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(AvailableMemoryBytes(root_.path()), installed);
  root_.Write("v1/memory.limit_in_bytes", "50000\n");
  EXPECT_EQ(AvailableMemoryBytes(root_.path()), 50'000);
}

TEST_F(Cgroup, TheTightestGroupAboveTheProcessCounts) {
  Describe("0::/pods/pod:1/box\n", kV2Mount);
  root_.Write("cg/pods/cpu.max", "800000 100000\n");
  root_.Write("cg/pods/pod:1/cpu.max", "300000 100000\n");
  root_.Write("cg/pods/pod:1/box/cpu.max", "max 100000\n");
  root_.Write("cg/pods/other/cpu.max", "100000 100000\n");
  EXPECT_EQ(Limit(), 3);
}

TEST_F(Cgroup, Version1IsReadWhereItHasTheController) {
  Describe("3:cpuset:/other\n2:cpu,cpuacct:/job\n0::/\n",
           absl::StrCat(kV2Mount, "3 1 0:3 / /set rw - cgroup cgroup rw,cpuset\n",
                        "4 1 0:4 / /v1 rw - cgroup cgroup rw,cpu,cpuacct\n"));
  SetV1("set/job", "100000\n");
  SetV1("v1", "-1\n");
  EXPECT_EQ(Limit(), std::nullopt);
  SetV1("v1/job", "400000\n");
  EXPECT_EQ(Limit(), 4);
}

TEST_F(Cgroup, AContainerMayMountOnlyItsOwnGroup) {
  const absl::string_view mount = "4 1 0:4 /docker/ab /v1 ro - cgroup cgroup rw,cpu\n";
  SetV1("v1", "250000\n");
  Describe("1:cpu:/docker/ab\n", mount);
  EXPECT_EQ(Limit(), 3);
  Describe("1:cpu:/docker/abc\n", mount);
  EXPECT_EQ(Limit(), std::nullopt);
}

TEST_F(Cgroup, AGroupOutsideTheNamespaceHasNoKnownLimit) {
  Describe("0::/../other\n", kV2Mount);
  root_.Write("cg/cpu.max", "100000 100000\n");
  EXPECT_EQ(Limit(), std::nullopt);
}

}  // namespace
}  // namespace tracezoom
