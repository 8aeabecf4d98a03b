// What valid JSON means.

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/ingest/json/reading.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

using SpanType = EventBatch::SpanType;
using FlowPoint = EventBatch::FlowPoint;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::StartsWith;

// Each of `events` is an event's members. Both parsers must agree on them.
Reading ReadEvents(const std::vector<std::string>& events) {
  const std::string json =
      absl::StrCat(R"([{"ph":"M","name":"process_name"},{)", absl::StrJoin(events, "},{"), "}]");
  Reading reading = ReadBytes(json);
  Must(reading.status);
  ExpectSame(reading, ReadBytes(json, {.chunk_bytes = 1}));
  return reading;
}

TEST(JsonEvents, TimesAreExact) {
  const Reading r = ReadEvents({R"("ph":"X","ts":1790000000000000.130001,"dur":"4.9")",
                                R"("ph":"X","ts":-1.5e3,"dur":0.77100000000000002)"});
  EXPECT_EQ(DecimalTime(r.spans.at(0).time, kMicrosecond), "1790000000000000.130001");
  EXPECT_EQ(r.spans.at(0).duration, 4'900'000);
  EXPECT_EQ(Narrow(r.spans.at(1).time), -1'500'000'000);
  EXPECT_EQ(r.spans.at(1).duration, 771'000);
}

TEST(JsonEvents, ArgumentsKeepTheirTypes) {
  const Reading r = ReadEvents({R"("ph":"i","ts":1,"args":{"a":-9223372036854775808,
      "b":18446744073709551615,"c":18446744073709551616,"d":2.5,"e":"\u00e9\n\ud83d\ude80",
      "f":[ 1, {"k\"" : "\/ x"}, [] ],"g":null,"h\t":true,"i":1e999,"j":-12})",
                                R"("ph":"i","ts":1,"args":[1])"});
  EXPECT_THAT(
      r.spans.at(0).args,
      ElementsAre(Pair("a", "int:-9223372036854775808"), Pair("b", "uint:18446744073709551615"),
                  Pair("c", "string:18446744073709551616"), Pair("d", "double:2.5"),
                  Pair("e", "string:é\n🚀"), Pair("f", R"(json:[1,{"k\"":"\/ x"},[]])"),
                  Pair("g", "json:null"), Pair("h\t", "json:true"), Pair("i", "double:inf"),
                  Pair("j", "int:-12")));
  EXPECT_THAT(r.spans.at(1).args, ElementsAre(Pair("args", "json:[1]")));
  EXPECT_THAT(r.Findings(), IsEmpty());
}

TEST(JsonEvents, MetadataDescribesProcessesAndThreads) {
  const Reading r = ReadEvents({
      R"("ph":"B","ts":1,"pid":7,"tid":42)",
      R"("ph":"E","ts":2,"pid":"7","tid":"42")",
      R"("ph":"M","pid":7,"name":"process_name","args":{"name":"python"})",
      R"("ph":"M","pid":7,"name":"process_labels","args":{"labels":"GPU 0"})",
      R"("ph":"M","pid":7,"name":"process_sort_index","args":{"sort_index":-3})",
      R"("ph":"M","pid":7.0,"tid":42.0,"name":"thread_name","args":{"name":"loader"})",
      R"("ph":"M","pid":7,"tid":42,"name":"thread_sort_index","args":{"sort_index":"5"})",
  });
  EXPECT_EQ(r.spans.at(0).type, SpanType::kBegin);
  EXPECT_EQ(r.spans.at(1).type, SpanType::kEnd);
  EXPECT_EQ(r.spans.at(0).track, r.spans.at(1).track);
  const ProcessDescription& process = r.processes.at("7");
  EXPECT_EQ(process.name, "python");
  EXPECT_EQ(process.labels, "GPU 0");
  EXPECT_EQ(process.sort_index, -3);
  EXPECT_EQ(process.source_id, 7);
  const TrackDescription& track = r.tracks.at({"7", "42"});
  EXPECT_EQ(track.name, "loader");
  EXPECT_EQ(track.sort_index, 5);
  EXPECT_EQ(track.source_id, 42);
}

TEST(JsonEvents, InstantsOfWiderScopeHaveTracksOfTheirOwn) {
  const Reading r = ReadEvents({
      R"("ph":"R","ts":1,"pid":1,"tid":1)",
      R"("ph":"I","ts":1,"pid":1,"tid":1,"s":"p")",
      R"("ph":"i","ts":1,"pid":1,"tid":1,"s":"g")",
      R"("ph":"i","ts":1,"pid":2,"tid":2,"s":"g")",
      R"("ph":"i","ts":1,"pid":1,"tid":"\u001finstants")",
  });
  EXPECT_THAT(r.spans.at(0).track, Pair("1", "1"));
  EXPECT_EQ(r.tracks.at(r.spans.at(1).track).name, "Process instants");
  EXPECT_EQ(r.tracks.at(r.spans.at(2).track).name, "Global instants");
  EXPECT_EQ(r.spans.at(2).track, r.spans.at(3).track);
  EXPECT_NE(r.spans.at(4).track, r.spans.at(1).track);
}

TEST(JsonEvents, AsyncSpansAreKeyedByCategoryScopeAndId) {
  const Reading r = ReadEvents({
      R"("ph":"b","ts":1,"pid":1,"tid":1,"cat":"io","name":"r","id":"0x10")",
      R"("ph":"F","ts":2,"pid":1,"tid":2,"cat":"io","name":"r","id2":{"global":16})",
      R"("ph":"S","ts":1,"pid":1,"cat":"net","name":"r","id":16)",
      R"("ph":"b","ts":1,"pid":1,"cat":"io","name":"r","id":16,"scope":"x")",
      R"("ph":"b","ts":1,"pid":1,"cat":"io","name":"r","id2":{"local":"a"})",
      R"("ph":"e","ts":1,"pid":2,"cat":"io","name":"r","id2":{"local":"a"})",
      R"("ph":"n","ts":1,"pid":1,"cat":"io","name":"r","id":16)",
  });
  EXPECT_EQ(r.spans.at(0).async_key, r.spans.at(1).async_key);
  EXPECT_NE(r.spans.at(0).async_key, r.spans.at(2).async_key);
  EXPECT_NE(r.spans.at(0).async_key, r.spans.at(3).async_key);
  EXPECT_NE(r.spans.at(4).async_key, r.spans.at(5).async_key);
  EXPECT_EQ(r.spans.at(6).type, SpanType::kSlice);
  EXPECT_EQ(r.spans.at(0).track, r.spans.at(6).track);
  EXPECT_NE(r.spans.at(0).track, r.spans.at(2).track);
  EXPECT_EQ(r.tracks.at(r.spans.at(0).track).kind, TrackKind::kAsync);
}

TEST(JsonEvents, FlowEventsSayHowTheyBind) {
  const Reading r = ReadEvents({
      R"("ph":"s","ts":1,"cat":"g","id":9007199254740993)",
      R"("ph":"t","ts":2,"cat":"g","id":"9007199254740993","nth":3.0)",
      R"("ph":"f","ts":3,"cat":"g","id":9007199254740992)",
      R"("ph":"f","ts":3,"cat":"h","id":9007199254740993,"bp":"e")",
  });
  ASSERT_EQ(r.points.size(), 4);
  EXPECT_EQ(r.points[0].key, r.points[1].key);
  EXPECT_NE(r.points[0].key, r.points[2].key);
  EXPECT_NE(r.points[0].key, r.points[3].key);
  EXPECT_THAT((std::vector{r.points[0].role, r.points[1].role, r.points[2].role}),
              ElementsAre(FlowRole::kOut, FlowRole::kThrough, FlowRole::kIn));
  EXPECT_THAT((std::vector{r.points[0].binding, r.points[1].binding, r.points[2].binding,
                           r.points[3].binding}),
              ElementsAre(FlowPoint::kAround, 3, FlowPoint::kNext, FlowPoint::kAround));
}

TEST(JsonEvents, SlicesCarryFlows) {
  const Reading r = ReadEvents({
      R"("ph":"i","ts":1,"bind_id":"0x1","flow_out":true,"flow_in":false)",
      R"("ph":"i","ts":2,"bind_id":1,"flow_out":true,"flow_in":true)",
      R"("ph":"i","ts":3,"bind_id":1,"flow_in":true)",
  });
  using Link = RecordingSink::Link;
  const MatchKey key = r.spans.at(0).links.at(0).key;
  EXPECT_THAT(r.spans.at(0).links, ElementsAre(Link{key, FlowRole::kOut, false}));
  EXPECT_THAT(r.spans.at(1).links, ElementsAre(Link{key, FlowRole::kThrough, false}));
  EXPECT_THAT(r.spans.at(2).links, ElementsAre(Link{key, FlowRole::kIn, false}));
}

TEST(JsonEvents, PyTorchConventions) {
  const Reading r = ReadEvents({
      R"("ph":"X","ts":1,"dur":9,"tid":1,"cat":"user_annotation","name":"ProfilerStep#6")",
      R"("ph":"X","ts":2,"dur":1,"tid":1,"cat":"cuda_driver","args":{"correlation":7})",
      R"("ph":"X","ts":4,"dur":1,"tid":7,"cat":"Kernel","args":{"correlation":7})",
      R"("ph":"X","ts":4,"dur":1,"tid":7,"cat":"gpu_user_annotation","name":"ProfilerStep#6")",
      R"("ph":"X","ts":4,"dur":1,"tid":1,"cat":"cpu_op","args":{"correlation":7})",
  });
  using Link = RecordingSink::Link;
  EXPECT_THAT(r.steps,
              ElementsAre(RecordingSink::Step{"ProfilerStep#6", kMicrosecond, 9 * kMicrosecond}));
  const MatchKey key = r.spans.at(1).links.at(0).key;
  EXPECT_THAT(r.spans.at(1).links, ElementsAre(Link{key, FlowRole::kOut, true}));
  EXPECT_THAT(r.spans.at(2).links, ElementsAre(Link{key, FlowRole::kIn, true}));
  EXPECT_THAT(r.spans.at(4).links, IsEmpty());
  EXPECT_TRUE(r.spans.at(3).is_annotation);
  EXPECT_EQ(r.tracks.at({"0", "1"}).kind, TrackKind::kHost);
  EXPECT_EQ(r.tracks.at({"0", "7"}).kind, TrackKind::kDevice);
}

TEST(JsonEvents, CountersHaveOneSeriesAKey) {
  const Reading r = ReadEvents({
      R"("ph":"C","ts":1,"tid":1,"name":"q","args":{"hi":"12","value":"-Infinity","x":"many"})",
      R"("ph":"C","ts":2,"tid":2,"name":"q","args":{"hi":"NaN"})",
      R"("ph":"C","ts":2,"id":5,"name":"q","args":{"hi":0.5})",
      R"("ph":"C","name":"hbm","event_stats":"bytes","entries":[[1,7],[2,8]])",
  });
  std::vector<std::string> samples;
  samples.reserve(r.samples.size());
  for (const auto& sample : r.samples) {
    samples.push_back(*r.tracks.at(sample.track).name + "=" + sample.value);
  }
  EXPECT_THAT(samples, ElementsAre("q hi=12", "q=-inf", "q hi=nan", "q hi=0.5", "hbm bytes=7",
                                   "hbm bytes=8"));
  EXPECT_EQ(r.samples.at(0).track, r.samples.at(2).track);
  EXPECT_NE(r.samples.at(0).track, r.samples.at(3).track);
  EXPECT_THAT(r.Findings(), ElementsAre(StartsWith("invalid_counter_value*1")));
}

TEST(JsonEvents, WhatIsNotDrawnIsCounted) {
  const Reading r =
      ReadEvents({R"("ph":"X","ts":1,"cname":"bad")", R"("ph":"X","ts":"soon")", R"("name":"x")",
                  R"("ph":"s","ts":1)", R"("ph":"O","ts":1)", R"("ph":"M","name":"num_cpus")", ""});
  EXPECT_EQ(r.spans.size(), 1);
  EXPECT_THAT(r.Findings(), ElementsAre(StartsWith("empty_event*1"), StartsWith("invalid_event*3"),
                                        Found("missing_duration", 34),
                                        StartsWith("undrawn_phase*2"), Found("unread_field", 34)));
}

TEST(JsonFacts, ComeFromBothSidesOfTheEvents) {
  const std::string frames = absl::StrCat(R"({"1":"]}\")", std::string(200'000, 'x'), R"("})");
  const std::string json =
      absl::StrCat(R"({"name":"job","deviceProperties":[{"id": 0},{"id":1}],"stackFrames":)",
                   frames, R"(,"traceEvents":[)", Slice("a"), R"(],"systemTraceEvents":)", frames,
                   R"(,"distributedInfo":{"rank":3},"baseTimeNanoseconds":1790000000000000001})");
  const Reading r = ReadBytes(json);
  ASSERT_OK(r.status);
  ExpectSame(r, ReadBytes(json, {.chunk_bytes = 1000, .threads = 3}));
  EXPECT_EQ(r.facts.format, "json");
  EXPECT_EQ(r.facts.rank, 3);
  EXPECT_EQ(DecimalTime(r.facts.base_time, kNanosecond), "1790000000000000001");
  EXPECT_THAT(
      r.facts.properties,
      ElementsAre(Pair("name", "job"), Pair("deviceProperties.0", R"({"id":0})"),
                  Pair("deviceProperties.1", R"({"id":1})"), Pair("distributedInfo.rank", "3"),
                  Pair("baseTimeNanoseconds", "1790000000000000001")));
  EXPECT_THAT(r.Findings(), ElementsAre(Found("unread_section", json.find("\"stackF"), 2)));
}

TEST(JsonFacts, JoinedTracesWarnIfTheirClocksDiffer) {
  const auto trace = [](absl::string_view name, int base) {
    return absl::StrCat(R"({"baseTimeNanoseconds":)", base, R"(,"traceEvents":[)", Slice(name),
                        "]}");
  };
  EXPECT_THAT(ReadBytes(trace("a", 5) + trace("b", 5)).Findings(), IsEmpty());
  const Reading r = ReadBytes(trace("a", 5) + trace("b", 6));
  EXPECT_THAT(r.Names(), ElementsAre("a", "b"));
  EXPECT_THAT(r.Findings(), ElementsAre(StartsWith("several_base_times")));
}

TEST(JsonFacts, AnExportKeepsTheProfilersMarkOfDroppedEvents) {
  EXPECT_THAT(ReadBytes("[" + Slice("a") + "," + Slice("Trace Buffers Dropped") + "]").Findings(),
              ElementsAre(StartsWith("profiler_dropped_events")));
}

TEST(JsonFacts, OnlyAnExportOfJaxOrTensorFlowAtItsLimitLooksCapped) {
  const auto findings = [](absl::string_view unit, int events, absl::string_view end) {
    std::string json = absl::StrCat(R"({"displayTimeUnit":")", unit,
                                    R"(","traceEvents":[{"ph":"M","name":"process_name"},)");
    for (int i = 1; i < events; ++i) json += R"({"ph":"N"},)";
    absl::StrAppend(&json, Slice("last"), end);
    return ReadBytes(json).Findings();
  };
  const auto capped = testing::Contains(StartsWith("event_cap"));
  EXPECT_THAT(findings("ns", 1'000'000, ",{}]}"), capped);
  EXPECT_THAT(findings("ns", 5'000'000, ",{}]}"), capped);
  EXPECT_THAT(findings("ns", 1'000'001, ",{}]}"), testing::Not(capped));
  EXPECT_THAT(findings("ns", 1'000'000, "]}"), testing::Not(capped));
  EXPECT_THAT(findings("ms", 1'000'000, ",{}]}"), testing::Not(capped));
}

}  // namespace
}  // namespace tracezoom
