// Profiles that lack some of what their devices did.

#include "tests/ingest/xplane/xspace_builder.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

// A device that works for 1 ms at the start of each of the first `count` tenths of a second.
std::string Device(const std::string& name, const std::string& line, int count) {
  PlaneBuilder plane(name);
  std::string events;
  for (int i = 0; i < count; ++i) events += plane.Event("op", 100 * kMillisecond * i, kMillisecond);
  return plane.Build(PlaneBuilder::Line(1, line, events));
}

// A host with one event for each of `kinds` in each of `count` tenths of a second.
std::string Host(const std::vector<Stats>& kinds, int count = 20) {
  PlaneBuilder plane("/host:CPU");
  std::string events;
  for (int i = 0; i < count; ++i) {
    for (const Stats& stats : kinds)
      events += plane.Event("call", 100 * kMillisecond * i, 1, stats);
  }
  return plane.Build(PlaneBuilder::Line(1, "main", events));
}

Stats Enqueue(int64_t ordinal) {
  return {{"device_ordinal", ordinal}, {"run_id", 1}, {"_pt", 12}, {"_p", 1}};
}

TEST(LostEvents, TheProfilersOwnReportsAreWarnings) {
  const auto dropped = ElementsAre(Pair("profiler_dropped_events", 1));
  PlaneBuilder marked("/device:TPU:0");
  const std::string event = marked.Event("Trace Buffers Dropped", 0, 5);
  EXPECT_THAT(ReadEveryWay(marked.Build(PlaneBuilder::Line(1, "XLA TraceMe", event))).Findings(),
              dropped);

  const auto counted = [](int64_t count) {
    PlaneBuilder plane("/device:TPU:0");
    return Read(plane.Build(plane.StatFields(6, {{"dropped_traces", count}}))).Findings();
  };
  EXPECT_THAT(counted(10), dropped);
  EXPECT_THAT(counted(0), IsEmpty());
  EXPECT_THAT(Read(Host({{}}) + Bytes(3, "Detected GPU events dropped on vm")).Findings(), dropped);
}

TEST(LostEvents, ATpuThatStopsLongBeforeItsLaunchesIsReported) {
  const std::string tpus =
      Device("/device:TPU:0", "XLA Ops", 20) + Device("/device:TPU:1", "XLA Ops", 5);
  EXPECT_THAT(ReadEveryWay(tpus + Host({Enqueue(0), Enqueue(1)})).Findings(),
              ElementsAre(Pair("device_ends_early", 1)));
  // The second has nothing more to do, and the third is not traced.
  const Stats callback = {{"device_ordinal", 1}, {"run_id", 1}, {"_ct", 12}, {"_c", 1}};
  EXPECT_THAT(Read(tpus + Host({Enqueue(0), callback, Enqueue(2)})).Findings(), IsEmpty());
}

TEST(LostEvents, GpusAreJudgedTogetherAndAShortGapIsNormal) {
  const Stats launch = {{"correlation_id", 1}, {"kernel_details", "regs:1"}};
  const auto findings = [&](int first, int second, const Stats& call) {
    return Read(Device("/device:GPU:0", "Stream #1", first) +
                Device("/device:GPU:1", "Stream #1", second) + Host({call}, 100))
        .Findings();
  };
  EXPECT_THAT(findings(5, 80, launch), ElementsAre(Pair("device_ends_early", 1)));
  EXPECT_THAT(findings(5, 95, launch), IsEmpty());
  EXPECT_THAT(findings(5, 80, {{"correlation_id", 1}}), IsEmpty());
}

}  // namespace
}  // namespace tracezoom
