#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "ingest/formats/wire/run_guesser.h"
#include "ingest/formats/xplane/xspace_reader.h"
#include "tests/ingest/xplane/xspace_builder.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

class BatchCounter : public EventSink {
 public:
  absl::StatusOr<Admission> Admit(const EventBatch& batch) override {
    ++batches;
    spans += batch.spans().size();
    return Admission();
  }
  absl::Status Write(const EventBatch&, const Admission&) override { return absl::OkStatus(); }

  size_t batches = 0;
  size_t spans = 0;
};

std::string FileWithLargeTypes(int events) {
  PlaneBuilder plane("/host:CPU");
  for (int type = 0; type < 6; ++type) {
    plane.Define(absl::StrCat("op", type), "",
                 {{"text", std::string(100'000, static_cast<char>('a' + type))},
                  {"hlo_category", absl::StrCat("kind", type)}});
  }
  std::string fields;
  for (int i = 0; i < events; ++i) fields += plane.Event(absl::StrCat("op", i % 6), i, 1);
  return plane.Build(PlaneBuilder::Line(1, "main", fields));
}

TEST(LargeTypes, KeepTheirText) {
  const Reading reading = ReadEveryWay(FileWithLargeTypes(40));
  ASSERT_EQ(reading.spans.size(), 40);
  for (int i = 0; const RecordingSink::Span& span : reading.spans) {
    const int type = i++ % 6;
    EXPECT_EQ(span.name, absl::StrCat("op", type));
    EXPECT_EQ(span.category, absl::StrCat("kind", type));
    EXPECT_TRUE(span.args.at("text") ==
                "string:" + std::string(100'000, static_cast<char>('a' + type)));
  }
}

TEST(LargeTypes, EndABatchOnlyWhenTheyAreFirstMet) {
  const TempFolder folder;
  const std::string path = folder.Write("a.xplane.pb", FileWithLargeTypes(3000));
  BatchCounter sink;
  Progress progress;
  ASSERT_OK(ReadXSpace(*Must(StorageFor(path).Open(path)),
                       {sink, progress, 1, /*memory_bytes=*/400'000, folder.path()}));
  EXPECT_EQ(sink.spans, 3000);
  EXPECT_LE(sink.batches, 8);
}

// Some of their stats hold what looks like more events.
std::vector<std::string> DeceptiveEvents(PlaneBuilder& plane, std::mt19937_64& random) {
  std::vector<std::string> events;
  for (int i = 0; i < 600; ++i) {
    std::string text;
    for (int n = random() % 30 == 0 ? 200 : 0; n > 0; --n) text += Bytes(4, Number(1, 1));
    events.push_back(plane.Event("op", i, 1, {{"n", int64_t{34}}, {"text", text}}));
  }
  return events;
}

TEST(GuessRuns, FindsNearlyAllOfAPlainLine) {
  PlaneBuilder plane("/host:CPU");
  std::string fields;
  std::set<uint64_t> starts;
  for (int i = 0; i < 3000; ++i) {
    starts.insert(fields.size());
    fields += plane.Event("op", i, 34, {{"n", int64_t{i}}});
  }
  const TempFolder folder;
  const std::string path = folder.Write("line", fields);
  BatchCounter sink;
  Progress progress;
  uint64_t found = 0;
  for (const FileRange guess :
       Must(GuessRuns(*Must(StorageFor(path).Open(path)), {0, fields.size()}, BytesTag(4),
                      {.sink = sink, .progress = progress, .threads = 3, .chunk_bytes = 2000}))) {
    if (starts.contains(guess.begin)) found += guess.size();
  }
  EXPECT_GT(found, fields.size() * 9 / 10);
}

TEST(GuessRuns, WrongGuessesAndDamageChangeNothing) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    std::mt19937_64 random(seed);
    PlaneBuilder plane("/host:CPU");
    std::string fields;
    for (const std::string& event : DeceptiveEvents(plane, random)) fields += event;
    for (uint64_t n = seed % 4; n > 0; --n) {
      fields[random() % fields.size()] = static_cast<char>(random());
    }
    std::string file = plane.Build(PlaneBuilder::Line(1, "main", fields));
    if (seed % 5 == 4) file.resize(file.size() / 2 + random() % 1000);

    const Reading in_order = Read(file);  // The line is too short for guesses at this size.
    const Reading guessed = Read(file, {.threads = 3, .chunk_bytes = 256 + random() % 2000});
    EXPECT_GT(in_order.spans.size(), 100);
    EXPECT_TRUE(guessed.spans == in_order.spans) << seed;
    EXPECT_EQ(guessed.Findings(), in_order.Findings()) << seed;
  }
}

}  // namespace
}  // namespace tracezoom
