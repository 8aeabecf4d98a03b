#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/ingest/xplane/xspace_builder.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

constexpr auto kLine = PlaneBuilder::Line;

Stats Root(int64_t step) { return {{"_r", 1}, {"step_num", step}}; }

TEST(DerivedTracks, ScopesNestAndOpsMerge) {
  PlaneBuilder tpu("/device:TPU:0");
  tpu.Define("dot", "", {{"tf_op", "jit(f)/dense/dot_general[x=1]:"}, {"source", "a.py:1"}});
  tpu.Define("add", "", {{"tf_op", "jit(f)/bias/add:AddV2"}, {"source", "a.py:1"}});
  const std::string ops = tpu.Event("add", 30, 10) + tpu.Event("dot", 0, 10) +
                          tpu.Event("copy", 10, 5) + tpu.Event("dot", 15, 10) +
                          tpu.Event("add", 1000, 10);
  const Reading reading = ReadEveryWay(tpu.Build(kLine(3, "XLA Ops", ops)));
  EXPECT_THAT(reading.On("Framework Ops"),
              ElementsAre("dot_general 0+25", "AddV2 30+10", "AddV2 1000+10"));
  EXPECT_THAT(
      reading.On("Framework Name Scope"),
      ElementsAre("jit(f) 0+40", "dense 0+25", "bias 30+10", "jit(f) 1000+10", "bias 1000+10"));
  EXPECT_THAT(reading.On("Source code"), ElementsAre("a.py:1 0+40", "a.py:1 1000+10"));
  EXPECT_THAT(reading.steps, IsEmpty());
}

TEST(DerivedTracks, OpsMergeWithinOneRunOfAModuleOnly) {
  PlaneBuilder tpu("/device:TPU:0");
  tpu.Define("op", "", {{"source", "a.py:1"}});
  const Reading reading = ReadEveryWay(
      tpu.Build(kLine(3, "XLA Ops",
                      tpu.Event("op", 0, 1) + tpu.Event("op", 99, 1) + tpu.Event("op", 100, 1)) +
                kLine(2, "XLA Modules", tpu.Event("f", 0, 100) + tpu.Event("f", 100, 1))));
  EXPECT_THAT(reading.On("Source code"), ElementsAre("a.py:1 0+100", "a.py:1 100+1"));
}

TEST(DerivedTracks, AGpuHasThemForEachStreamFromKernelsOnly) {
  PlaneBuilder gpu("/device:GPU:0");
  const Stats copy = {{"hlo_module", "m"},
                      {"program_id", 4},
                      {"hlo_op", "while::dot"},
                      {"tf_op", "XlaModule:"},
                      {"name", "jit(m)/dot"}};
  Stats kernel = copy;
  kernel.emplace_back("kernel_details", "grid:1");
  const Reading reading =
      ReadEveryWay(gpu.Build(kLine(7, "Stream #7",
                                   gpu.Event("k", 0, 1, kernel) + gpu.Event("k", 50, 1, kernel) +
                                       gpu.Event("copy", 60, 1, copy)) +
                             kLine(8, "Stream #8", gpu.Event("k", 5, 1, kernel))));
  EXPECT_THAT(reading.On("XLA Modules - from #7"), ElementsAre("m(4) 0+51"));
  EXPECT_THAT(reading.On("XLA Ops - from #7"), ElementsAre("while 0+51", "dot 0+51"));
  EXPECT_THAT(reading.On("Framework Ops - from #7"), ElementsAre("dot 0+51"));
  EXPECT_THAT(reading.On("Framework Name Scope - from #8"), ElementsAre("jit(m) 5+1"));
}

TEST(DerivedTracks, ThoseInTheFileAreNotMadeAgain) {
  PlaneBuilder tpu("/device:TPU:0");
  const Reading reading =
      Read(tpu.Build(kLine(3, "XLA Ops", tpu.Event("op", 0, 1, {{"tf_op", "a/b:C"}})) +
                     kLine(9, "TensorFlow Ops", tpu.Event("C", 0, 1))));
  EXPECT_THAT(reading.On("Framework Ops"), IsEmpty());
  EXPECT_THAT(reading.On("Framework Name Scope"), ElementsAre("a 0+1"));
}

TEST(DerivedTracks, TheOrderOfALineDoesNotMatter) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  PlaneBuilder tpu("/device:TPU:0");
  std::vector<std::string> ops;
  std::vector<std::string> expected;
  for (int64_t start = 0; ops.size() < 12000;) {
    const std::string source = absl::StrCat("a.py:", expected.size() % 500);
    const int64_t count = 1 + random() % 3;
    expected.push_back(absl::StrCat(source, " ", start, "+", 10 * count));
    for (int i = 0; i < count; ++i, start += 10) {
      ops.push_back(tpu.Event("op", start, 10, {{"source", source}}));
    }
  }
  std::ranges::shuffle(ops, random);
  const std::string file = tpu.Build(kLine(3, "XLA Ops", absl::StrJoin(ops, "")));
  EXPECT_EQ(Read(file, {2, 3000, 20'000}).On("Source code"), expected);
}

TEST(Steps, OnAHostAloneTheyAreTheRoots) {
  PlaneBuilder host("/host:CPU");
  const Reading reading = ReadEveryWay(host.Build(
      kLine(1, "main",
            host.Event("train", 10, 5, Root(1)) + host.Event("train", 0, 5, Root(0)) +
                host.Event("call", 1, 1, {{"_r", 1}}) + host.Event("train", 20, 5, Root(0))) +
      kLine(2, "replica", host.Event("train", 11, 6, Root(1)))));
  EXPECT_THAT(reading.Steps(), ElementsAre("train 0 0+5", "train 1 10+7", "train 0 20+5"));
}

TEST(Steps, MoreThanAreHeldOpen) {
  PlaneBuilder host("/host:CPU");
  std::string roots;
  for (int i = 0; i < 10000; ++i) roots += host.Event("train", i, 1, Root(i));
  const std::vector<std::string> steps = Read(host.Build(kLine(1, "main", roots))).Steps();
  ASSERT_EQ(steps.size(), 10000);
  EXPECT_EQ(steps.back(), "train 9999 9999+1");
}

TEST(Steps, FollowFlowsThroughAThreadPoolToTheDevice) {
  PlaneBuilder host("/host:CPU");
  PlaneBuilder gpu("/device:GPU:0");
  std::string main;
  std::string pool;
  std::string stream;
  for (int64_t step = 0; step < 2; ++step) {
    const int64_t start = 100 + 10 * step;
    main += host.Event("train", start, 5, Root(step)) +
            host.Event("schedule", start + 1, 0, {{"_pt", 15}, {"_p", 1}});
    pool += host.Event("take up", start + 6, 0, {{"_ct", 15}, {"_c", 1}}) +
            host.Event("launch", start + 7, 1, {{"correlation_id", step}});
    // The first kernel seems to start before its launch, by the device's clock.
    stream += gpu.Event("kernel", 105 + 100 * step, 90, {{"correlation_id", step}});
  }
  pool += host.Event("take up", 500, 0, {{"_ct", 15}, {"_c", 2}}) +
          host.Event("launch", 501, 1, {{"correlation_id", 9}});
  stream += gpu.Event("stray", 600, 1, {{"correlation_id", 9}});
  const Reading reading = ReadEveryWay(host.Build(kLine(1, "main", main) + kLine(2, "pool", pool)) +
                                       gpu.Build(kLine(7, "Stream #7", stream)));
  EXPECT_THAT(reading.On("Steps"), ElementsAre("train 0 105+90", "train 1 205+90"));
  EXPECT_THAT(reading.Steps(), ElementsAre("train 0 100+95", "train 1 195+100"));
}

TEST(Steps, ReachATpusOpsThroughTheirModule) {
  PlaneBuilder host("/host:CPU");
  PlaneBuilder tpu("/device:TPU:0");
  const Reading reading = ReadEveryWay(
      tpu.Build(kLine(2, "XLA Modules", tpu.Event("f", 20, 10, {{"_ct", 12}, {"_c", 3}})) +
                kLine(3, "XLA Ops",
                      tpu.Event("a", 21, 2) + tpu.Event("b", 25, 4) + tpu.Event("c", 30, 1))) +
      host.Build(kLine(1, "main",
                       host.Event("train", 0, 5, Root(4)) +
                           host.Event("enqueue", 1, 1, {{"_pt", 12}, {"_p", 3}}))));
  EXPECT_THAT(reading.On("Steps"), ElementsAre("train 4 21+8"));
  EXPECT_THAT(reading.Steps(), ElementsAre("train 4 0+29"));
}

TEST(Steps, ComeFromGroupIds) {
  PlaneBuilder host("/host:CPU");
  PlaneBuilder gpu("/device:GPU:0");
  const Reading reading = ReadEveryWay(
      host.Build(
          kLine(1, "main", host.Event("run", 0, 5, {{"group_id", 0}, {"step_name", "warm"}}))) +
      gpu.Build(kLine(7, "Stream #7",
                      gpu.Event("k", 10, 1, {{"group_id", 0}}) +
                          gpu.Event("k", 12, 1, {{"group_id", 0}}) +
                          gpu.Event("k", 20, 1, {{"group_id", 1}}))));
  EXPECT_THAT(reading.On("Steps"), ElementsAre("warm 10+3", "1 20+1"));
  EXPECT_THAT(reading.Steps(), ElementsAre("warm 0+13", "1 20+1"));
}

TEST(Steps, WithoutRootsTheDevicesOwnAreListedOnce) {
  std::string file;
  for (int64_t device = 0; device < 2; ++device) {
    PlaneBuilder tpu(absl::StrCat("/device:TPU:", device));
    file +=
        tpu.Build(kLine(1, "Steps", tpu.Event("0", device, 8) + tpu.Event("1", 10 + device, 8)));
  }
  EXPECT_THAT(ReadEveryWay(file).Steps(), ElementsAre("0 0+9", "1 10+9"));
}

}  // namespace

}  // namespace tracezoom
