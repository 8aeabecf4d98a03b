#include "bench/generator/generator.h"

#include <simdjson.h>

#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "tests/support/recording_sink.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

struct StringFile : WritableFile {
  absl::Status Append(absl::string_view more) override {
    bytes.append(more.data(), more.size());
    return absl::OkStatus();
  }
  absl::Status Commit() override { return absl::OkStatus(); }
  std::string bytes;
};

RecordingSink Record(const GeneratorOptions& options, int threads = 1) {
  RecordingSink sink;
  Must(GenerateEvents(options, sink, threads));
  return sink;
}

// Track, name, start and duration.
using Slices = std::multiset<std::tuple<std::string, std::string, Picos, Picos>>;

Slices SlicesOf(const RecordingSink& sink) {
  Slices slices;
  for (const auto& span : sink.spans) {
    slices.emplace(span.track.second, span.name, span.time, span.duration);
  }
  return slices;
}

// A message's fields by number: a varint's value, or a string's bytes.
struct Message {
  explicit Message(absl::string_view bytes) {
    ByteReader reader(bytes);
    while (!reader.done()) {
      const uint64_t tag = reader.Varint();
      if (tag % 8 == 0) numbers[tag / 8] = reader.Varint();
      if (tag % 8 == 2) strings[tag / 8].push_back(reader.String());
    }
    EXPECT_TRUE(reader.ok());
  }
  std::map<uint64_t, uint64_t> numbers;
  std::map<uint64_t, std::vector<absl::string_view>> strings;
};

TEST(Generator, GivesExactlyTheSlicesAskedFor) {
  for (const uint64_t slices : {0, 1, 7, 999, 30'001}) {
    EXPECT_EQ(Record({.slices = slices}).spans.size(), slices);
  }
}

TEST(Generator, GivesEveryTrackAnEventEvenInAShortTrace) {
  RecordingSink sink = Record({.slices = 3000, .tracks = 2000});
  std::set<RecordingSink::TrackKey> tracks;
  for (const auto& span : sink.spans) tracks.insert(span.track);
  for (const auto& sample : sink.samples) tracks.insert(sample.track);
  EXPECT_EQ(tracks.size(), 2000);
  EXPECT_THAT(GenerateEvents({.tracks = 0}, sink, 1), FailsWith("tracks"));
}

TEST(Generator, DependsOnTheSeedAndNotOnThreads) {
  const auto spans = Record({.slices = 20'000, .tracks = 10}).spans;
  EXPECT_TRUE(spans == Record({.slices = 20'000, .tracks = 10}, 3).spans);
  EXPECT_FALSE(spans == Record({.slices = 20'000, .seed = 2, .tracks = 10}).spans);
}

TEST(Generator, NestsCallsAndLaunchesEachKernelBeforeItRuns) {
  const RecordingSink sink = Record({.slices = 30'000, .tracks = 15});
  std::map<RecordingSink::TrackKey, std::vector<WidePicos>> open_ends;
  std::map<MatchKey, WidePicos> launches;
  size_t kernels = 0;
  for (const auto& span : sink.spans) {
    std::vector<WidePicos>& ends = open_ends[span.track];
    while (!ends.empty() && ends.back() <= span.time) ends.pop_back();
    ASSERT_TRUE(ends.empty() || span.time + span.duration <= ends.back()) << span.name;
    ends.push_back(span.time + span.duration);
    for (const auto& link : span.links) {
      if (link.role == FlowRole::kOut) {
        ASSERT_TRUE(launches.emplace(link.key, span.time).second);
      } else {
        ASSERT_TRUE(launches.at(link.key) < span.time);
        ++kernels;
      }
    }
  }
  EXPECT_GT(kernels, 1000);
  EXPECT_GT(sink.steps.size(), 1);
}

TEST(Generator, WritesTheSameSlicesAsJson) {
  const GeneratorOptions options{.slices = 15'000, .tracks = 10};
  StringFile file;
  ASSERT_OK(GenerateJson(options, file));
  simdjson::dom::parser parser;
  Slices slices;
  for (const simdjson::dom::element event : parser.parse(file.bytes)["traceEvents"].get_array()) {
    const std::string_view phase = event["ph"];
    if (phase != "X" && phase != "i") continue;
    const auto picos = [&](const char* key) {
      return std::llround(event[key].get_double() * 1000) * kNanosecond;
    };
    slices.emplace(std::to_string(event["tid"].get_int64()), event["name"].get_string().value(),
                   picos("ts"), phase == "X" ? picos("dur") : 0);
  }
  EXPECT_TRUE(slices == SlicesOf(Record(options)));
}

TEST(Generator, WritesTheSameSlicesAsXSpace) {
  const GeneratorOptions options{.slices = 15'000, .tracks = 10};
  StringFile file;
  ASSERT_OK(GenerateXSpace(options, file));
  Slices slices;
  Message space(file.bytes);
  for (const absl::string_view plane_bytes : space.strings[1]) {
    Message plane(plane_bytes);
    std::map<uint64_t, std::string> names;
    for (const absl::string_view entry : plane.strings[4]) {
      Message metadata(Message(entry).strings[2].at(0));
      names[metadata.numbers[1]] = std::string(metadata.strings[2].at(0));
    }
    for (const absl::string_view line_bytes : plane.strings[3]) {
      Message line(line_bytes);
      if (line.strings[2].at(0) == "_counters_") continue;
      for (const absl::string_view event_bytes : line.strings[4]) {
        Message event(event_bytes);
        slices.emplace(std::to_string(line.numbers[1]), names.at(event.numbers[1]),
                       event.numbers[2], event.numbers[3]);
      }
    }
  }
  EXPECT_TRUE(slices == SlicesOf(Record(options)));
}

}  // namespace
}  // namespace tracezoom
