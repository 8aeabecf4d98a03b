#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "tests/query/catalog/whole_run.h"

namespace tracezoom {
namespace {

// Every phase, on a clock so coarse that ties are everywhere.
std::string RandomEvents(uint64_t seed, int count) {
  std::mt19937_64 random(seed);
  const auto any = [&](uint64_t limit) { return random() % limit; };
  const std::vector<std::string> values = {
      "7", "-2.5", "3.0", "18446744073709551615", R"("a\"b\\ é")", R"([1,{"ph":"X"}])", "null"};
  std::vector<std::string> events;
  for (int i = 0; i < count; ++i) {
    const char phase = "XXXXXXXBEiibenCstff"[any(19)];
    std::string event =
        absl::StrFormat(R"({"ph":"%c","pid":%d,"tid":%d,"ts":%d.%06d,"name":"n%d")", phase, any(2),
                        any(2), 1'700'000'000'000'000 + any(count / 8), any(2) * 500'001, any(6));
    if (phase == 'X') absl::StrAppend(&event, R"(,"dur":)", any(1 + any(20)));
    if (phase == 'X' && any(9) == 0) {
      absl::StrAppend(&event, R"(,"bind_id":)", 1 + any(50),
                      any(2) == 0 ? R"(,"flow_out":true)" : R"(,"flow_in":true)");
    }
    if (phase == 'f' && any(2) == 0) event += R"(,"bp":"e")";
    if (std::string("benstf").find(phase) != std::string::npos) {
      absl::StrAppend(&event, R"(,"cat":"c","id":)", any(count / 40));
    }
    const std::string& value = values[any(phase == 'C' ? 3 : values.size())];
    events.push_back(absl::StrCat(event, R"(,"args":{"k)", any(3), R"(":)", value, "}}"));
  }
  return absl::StrJoin(events, ",\n");
}

void ExpectSame(const WholeRun& got, const WholeRun& expected) {
  EXPECT_TRUE(got.slices == expected.slices);
  EXPECT_TRUE(got.arrows == expected.arrows);
  EXPECT_TRUE(got.samples == expected.samples);
}

void ExpectExportReadsBack(const Run& run) {
  TempFolder folder;
  const WholeRun again(*Must(OpenPath(folder.Write("export.json", ExportOf(run)))));
  ExpectSame(again, WholeRun(run));
  EXPECT_THAT(again.warnings, testing::IsEmpty());
}

TEST(RoundTripTest, ChunksThreadsAndMemoryChangeNothing) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    TempFolder folder;
    const std::string events = RandomEvents(seed, 4000);
    const auto run = OpenEvents(folder, events, {.threads = 1});
    const WholeRun expected(*run);
    ASSERT_GT(expected.arrows.size(), 100U);
    for (const size_t chunk_bytes : {64, 1000, 33'333}) {
      const auto other =
          OpenEvents(folder, events,
                     {.memory_bytes = 100 * chunk_bytes, .threads = 3, .chunk_bytes = chunk_bytes});
      EXPECT_TRUE(ExportOf(*other) == ExportOf(*run)) << seed << " " << chunk_bytes;
      EXPECT_EQ(WholeRun(*other).warnings, expected.warnings);
    }
  }
}

TEST(RoundTripTest, AnExportIndexesToTheSameRun) {
  for (uint64_t seed = 10; seed < 18; ++seed) {
    TempFolder folder;
    ExpectExportReadsBack(*OpenEvents(folder, RandomEvents(seed, 3000)));
  }
}

TEST(RoundTripTest, SoDoesThatOfARealTrace) {
  if (RealTracePath("").empty()) GTEST_SKIP();
  TempFolder indexes;
  for (const char* name :
       {"tpu-v6e-jax.xplane.pb", "mi300-jax.xplane.pb", "two-ranks", "tf1-timeline.json"}) {
    SCOPED_TRACE(name);
    const auto run = Must(OpenPath(RealTracePath(name), {.index_dir = indexes.Path("a")}));
    ExpectExportReadsBack(*run);
    const auto other = Must(OpenPath(
        RealTracePath(name), {.index_dir = indexes.Path("b"), .threads = 3, .chunk_bytes = 3000}));
    EXPECT_TRUE(ExportOf(*other, {}, true) == ExportOf(*run, {}, true));
  }
}

TEST(RoundTripTest, AWindowKeepsWholeSlicesAndTheArrowsBetweenThem) {
  TempFolder folder;
  const auto run = OpenEvents(folder, RandomEvents(1, 3000));
  const Window window{100 * kMicrosecond, 200 * kMicrosecond};
  const WholeRun whole(*run);
  const auto shows = [&](const WholeRun::SpeltSlice& slice) {
    return window.Shows(slice.start, slice.start + slice.duration);
  };
  const WholeRun part(
      *Must(OpenPath(folder.Write("w.json", ExportOf(*run, {window.start, window.end})))));
  EXPECT_EQ(std::ssize(part.slices), std::ranges::count_if(whole.slices, shows));
  std::multiset<std::string> arrows;
  for (const auto& [from, to] : whole.arrows) {
    if (!shows(whole.slices[from]) || !shows(whole.slices[to])) continue;
    arrows.insert(whole.slices[from].name + ">" + whole.slices[to].name);
  }
  EXPECT_GT(arrows.size(), 20U);
  EXPECT_EQ(part.NamedArrows(), arrows);
}

}  // namespace
}  // namespace tracezoom
