// What invalid JSON costs, and that the cost does not depend on how the file is cut.

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "index/model/limits.h"
#include "ingest/formats/json/careful_parser.h"
#include "tests/ingest/json/reading.h"
#include "tests/support/testing.h"

namespace tracezoom {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

struct Form {
  std::string open, separator, close;

  std::string Of(const std::vector<std::string>& events) const {
    return absl::StrCat(open, absl::StrJoin(events, separator), close);
  }
};

const Form kForms[] = {
    {"[", ",", "]"},
    {"[\r\n  ", "\r\n  ,\r\n  ", "\r\n]\r\n"},
    {R"({"a":[{"ph":"X"}],"traceEvents":[)", ",\n", R"(],"baseTimeNanoseconds":7})"},
    {"", "\n", "\n"},
};

struct Fault {
  std::string event;
  std::string kind;
  std::string at;                   // The text at which the finding is placed.
  std::optional<std::string> name;  // Of the slice, if it is saved.
  std::string arg;                  // Its argument "v", if it has one.
};

Fault InName(const std::string& written, const std::string& kind, const std::string& name) {
  return {Slice(written), kind, "\"" + written, name};
}
Fault InArg(const std::string& written, const std::string& kind, const std::string& at,
            const std::string& arg) {
  return {Slice("f", R"(,"args":{"v":)" + written + R"(,"w":1})"), kind, at, "f", arg};
}
Fault Fatal(const std::string& event) { return {event, "damaged_json", event}; }

const Fault kFaults[] = {
    InName(R"(pkg\model\net.py)", "unescaped_backslash", R"(pkg\model\net.py)"),
    InName(R"(C:\users\)", "unescaped_backslash", R"(C:\users\)"),
    InName("gen\x01", "control_character", "gen\x01"),
    InName("cfg\xffx", "invalid_utf8", "cfg\uFFFDx"),
    InName(R"(half\ud83d.)", "invalid_utf8", "half\uFFFD."),
    InName(R"({"mode": "fast}(3): go)", "unescaped_quote", R"({"mode": "fast}(3): go)"),
    InName(R"(f({"a": "b", "c": "d"}))", "unescaped_quote", R"(f({"a": "b", "c": "d"}))"),
    InArg(R"(["", ""x""])", "unescaped_quote", R"(""x)", R"(json:["","\"x\""])"),
    InArg(R"({"k":"a\b\c"})", "unescaped_backslash", R"("a\b)", R"(json:{"k":"a\\b\\c"})"),
    InArg("-inf", "non_finite_number", "-inf", "double:-inf"),
    InArg("-nan(ind)", "non_finite_number", "-nan", "double:nan"),
    InArg("[1,Infinity]", "non_finite_number", "Infinity", R"(json:[1,"Infinity"])"),
    InArg("-3,25e-1", "decimal_comma", "-3,25", "double:-0.325"),
    InArg(R"({"g":[4,2],"x":0,5})", "decimal_comma", "0,5", R"(json:{"g":[4,2],"x":0.5})"),
    InArg("0x7f", "bare_value", "0x7f", "string:0x7f"),
    InArg("None", "bare_value", "None", "json:null"),
    InArg("", "bare_value", R"(,"w")", "json:null"),
    InArg("[1,2,]", "stray_comma", ",]", "json:[1,2]"),
    Fatal(R"({"ph":"X","name":"mat"ts":77,"dur":3})"),
    Fatal(R"({"ph":"X","name":"cut)"),
    Fatal(R"({"ph":"X","name":"cut","args":)"),
    Fatal(R"({"ph":"X","name":"cut","args":{"dims":[[1,2],[3)"),
    Fatal(R"({"ph":"X","args":{"e":{"ph":"X","name":"inner","ts":1}},"ts":?})"),
    Fatal(R"({"ph":"X",)" + std::string(3000, '\0')),
};

TEST(JsonRepairs, EachFaultCostsItsOwnEventAtMostWhereverItFalls) {
  for (const Fault& fault : kFaults) {
    for (const Form& form : kForms) {
      for (const size_t place : {0, 1, 17, 39}) {
        std::vector<std::string> events;
        std::vector<std::string> names;
        size_t start = form.open.size();
        for (size_t i = 0; i < 40; ++i) {
          events.push_back(i == place ? fault.event : Slice(absl::StrCat("s", i)));
          if (i < place) start += events.back().size() + form.separator.size();
          if (i != place || fault.name)
            names.push_back(i == place ? *fault.name : absl::StrCat("s", i));
        }
        const std::string json = form.Of(events);
        SCOPED_TRACE(absl::StrCat(fault.event, " at ", place, " after ", form.open));
        const Reading r = ReadBytes(json, {.chunk_bytes = 700, .threads = 2});
        ASSERT_OK(r.status);
        EXPECT_EQ(r.Names(), names);
        EXPECT_EQ(Narrow(r.facts.base_time), form.open.starts_with('{') ? 7000 : 0);
        const size_t offset = json.find(fault.at, start);
        // Nothing tells a last event that is damaged from one that is cut off.
        const bool may_be_cut = place == 39 && !fault.name;
        EXPECT_THAT(r.Findings(), ElementsAre(testing::AnyOf(
                                      Found(fault.kind, offset),
                                      Found(may_be_cut ? "truncated_json" : fault.kind, offset))));
        if (!fault.arg.empty()) {
          EXPECT_THAT(r.spans.at(place).args,
                      ElementsAre(Pair("v", fault.arg), Pair("w", "int:1")));
        }
      }
    }
  }
}

TEST(JsonRepairs, NeighboursThatAreAllFaultyAreTakenOneByOne) {
  const std::string broken = R"({"ph":"X","ts":?})";
  const std::string json =
      kForms[0].Of({Slice("a\"b"), Slice("c\"d"), broken, broken, Slice("e\"f")});
  const Reading r = ReadBytes(json);
  EXPECT_THAT(r.Names(), ElementsAre("a\"b", "c\"d", "e\"f"));
  EXPECT_THAT(r.Findings(), ElementsAre(Found("damaged_json", json.find(broken), 2),
                                        Found("unescaped_quote", json.find("\"a"), 3)));
}

TEST(JsonRepairs, AFileCutAtAnyByteKeepsItsWholeEventsAndSaysSo) {
  const std::string event = Slice("a", R"(,"args":{"s":"\u00e9\"","l":[1.5,{"x":true}]})");
  const std::string open = R"({"traceEvents":[)";
  const std::string json = absl::StrCat(open, event, ",", event, ",", event, R"(],"x":"y"})");
  for (size_t size = open.size(); size < json.size(); ++size) {
    const Reading r = ReadBytes(json.substr(0, size));
    const size_t whole = std::min<size_t>(3, (size - open.size() + 1) / (event.size() + 1));
    EXPECT_EQ(r.spans.size(), whole) << size;
    EXPECT_THAT(r.Findings(), ElementsAre(testing::StartsWith("truncated_json*1"))) << size;
  }
}

TEST(JsonRepairs, AWriterMayStartAgainInTheSameFile) {
  const std::string start = R"({"traceEvents":[)";
  const Reading r = ReadBytes(absl::StrCat(start, Slice("a"), R"(,{"ph":"X","na)", start,
                                           Slice("b"), ",", start, Slice("c"), "]}"));
  EXPECT_THAT(r.Names(), ElementsAre("a", "b", "c"));
}

TEST(JsonRepairs, DamageBesideTheEventsCostsNone) {
  const Reading r = ReadBytes(absl::StrCat(R"({"traceName":"a"b","x":[}, "traceEvents":[)",
                                           Slice("a"), R"(],"y":?,"baseTimeNanoseconds":3})"));
  EXPECT_THAT(r.Names(), ElementsAre("a"));
  EXPECT_EQ(Narrow(r.facts.base_time), 3000);
  EXPECT_THAT(r.Findings(), ElementsAre(Found("damaged_json", 16, 2)));
}

TEST(JsonRepairs, OtherOutputAroundATraceIsSkipped) {
  const Reading r = ReadBytes("Loading the model\n" + kForms[2].Of({Slice("a")}) + "\nDone\n");
  EXPECT_THAT(r.Names(), ElementsAre("a"));
  EXPECT_THAT(r.Findings(), ElementsAre(Found("damaged_json", 0, 2)));
}

TEST(JsonRepairs, ACutHeaderIsADamagedTraceAndNotOtherJson) {
  EXPECT_THAT(ReadBytes(R"({"deviceProperties":[{"id)").Findings(),
              ElementsAre(Found("truncated_json", 1)));
}

TEST(JsonRepairs, HarmlessSlipsAreNotes) {
  const std::string a = Slice("a");
  EXPECT_THAT(ReadBytes("[" + a + ",\n").Findings(),
              ElementsAre(Found("unclosed_array", a.size() + 3)));
  EXPECT_THAT(ReadBytes("[," + a + ",," + a + ", ]").Findings(),
              ElementsAre(Found("stray_comma", 1, 3)));
}

TEST(JsonLimits, DeepArgumentsAreRefused) {
  const auto nested = [](int depth) {
    return kForms[0].Of(
        {Slice("a"), Slice("b", absl::StrCat(R"(,"args":{"v":)", std::string(depth, '['),
                                             std::string(depth, ']'), "}"))});
  };
  EXPECT_THAT(ReadBytes(nested(kMaxArgDepth)).Names(), ElementsAre("a", "b"));
  for (const int depth : {kMaxArgDepth + 1, 1'000'000}) {
    const absl::Status status = ReadBytes(nested(depth)).status;
    EXPECT_TRUE(absl::IsResourceExhausted(status));
    EXPECT_THAT(status, FailsWith("t.json: the event at byte 54 is over the limit of 256 levels"));
  }
}

TEST(JsonLimits, AnEventIsFoundAtAnyDepthOfJunk) {
  const std::string deepest =
      Slice("b", absl::StrCat(R"(,"args":{"v":)", std::string(kMaxArgDepth, '['),
                              std::string(kMaxArgDepth, ']'), "}"));
  for (const int depth : {1, 127, 128, 129, 256, 257, 258, 600}) {
    std::string json = "[" + Slice("a") + ",x";
    for (int i = 0; i < depth; ++i) json += R"({"k":[)";
    EXPECT_THAT(ReadBytes(json + deepest + "]").Names(), ElementsAre("a", "b")) << depth;
  }
}

TEST(JsonLimits, OneLookAtDeepJunkRulesOutHundredsOfItsObjects) {
  std::string junk;
  for (int i = 0; i < 1000; ++i) junk += R"({"k":)";
  int ruled_out = 0;
  CarefulParser().ForEachNonEvent(JsonCursor(junk), [&](const char*, bool) { ++ruled_out; });
  EXPECT_EQ(ruled_out, kMaxArgDepth + 1);
}

TEST(JsonLimits, AHugeEventIsRefused) {
  const size_t room = kMaxEventBytes - Slice("").size();
  const Reading largest = ReadBytes(kForms[0].Of({Slice(std::string(room, 'x')), Slice("b")}));
  EXPECT_EQ(largest.spans.size(), 2);
  const absl::Status status = ReadBytes(kForms[0].Of({Slice(std::string(room + 1, 'x'))})).status;
  EXPECT_TRUE(absl::IsResourceExhausted(status));
  EXPECT_THAT(status, FailsWith("byte 1 is over the limit of 64 MiB"));
}

class RandomTrace {
 public:
  explicit RandomTrace(int seed) : random_(seed) {}

  size_t Below(size_t count) { return random_() % count; }

  std::string Valid() {
    std::vector<std::string> events(1 + Below(60));
    for (std::string& event : events) event = Event(0);
    const Form& form = kForms[Below(std::size(kForms))];
    std::string json = form.Of(events);
    if (form.open.empty() || Below(2) == 0) return json;
    return absl::StrReplaceAll(json, {{",\"", ",\n  \""}, {"{\"", "{\n  \""}});
  }

  void Damage(std::string& json) {
    const size_t place = Below(json.size() + 1);
    switch (Below(5)) {
      case 0:
        json.erase(place, Below(80));
        break;
      case 1:
        json.insert(place, kFaults[Below(std::size(kFaults))].event);
        break;
      case 2:
        json.insert(place, json.substr(Below(json.size() + 1), Below(200)));
        break;
      default:
        json.replace(place, Below(2), 1, "\"\\{}[],: \n0e\xff\x01"[Below(14)]);
    }
  }

 private:
  std::string Event(int depth) {
    const char* const categories[] = {"kernel", "cuda_runtime", "op"};
    const std::string args = absl::StrCat(R"("args":{"correlation":)", Below(9), R"(,"v":)",
                                          Below(3) == 0 ? Value(depth) : "1.5", "}");
    const std::string fields = absl::StrCat(
        R"("ph":")", std::string(1, "XXXXBEibesfC"[Below(12)]), R"(","name":"n)", Below(5),
        R"(","cat":")", categories[Below(3)], R"(","pid":)", Below(2), R"(,"tid":)", Below(3),
        R"(,"id":)", Below(4), R"(,"ts":)", Below(1000), R"(.25,"dur":)", Below(50));
    return Below(2) == 0 ? absl::StrCat("{", args, ",", fields, "}")
                         : absl::StrCat("{", fields, ",", args, "}");
  }

  // Most of these would fool a splitter.
  std::string Value(int depth) {
    switch (Below(depth < 2 ? 5 : 3)) {
      case 0:
        return R"("},{\"ph\":\"X\",\"ts\":1},{ é\\")";
      case 1:
        return R"([[1, -2e3], {"name":"a"},{"name":null}, "\u00e9"])";
      case 2:
        return "7";
      case 3:
        return Event(depth + 1);
      default:
        return absl::StrCat("[", Event(depth + 1), ",", Event(depth + 1), ",", Event(depth + 1),
                            "]");
    }
  }

  std::mt19937 random_;
};

TEST(JsonChunks, ResultsDependOnNeitherCutsNorThreads) {
  for (int seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomTrace trace(seed);
    std::string json = trace.Valid();
    const int faults = seed % 3 == 0 ? 0 : 1 + trace.Below(6);
    for (int i = 0; i < faults; ++i) trace.Damage(json);
    // Chunks this small leave simdjson no event, so this is the careful parser's reading.
    const Reading careful = ReadBytes(json, {.chunk_bytes = 5});
    if (faults == 0) {
      EXPECT_OK(careful.status);
      EXPECT_THAT(careful.Findings(), testing::Each(testing::StartsWith("invalid_counter_value")));
    }
    ExpectSame(careful, ReadBytes(json));
    for (const int threads : {1, 2, 5}) {
      ExpectSame(careful,
                 ReadBytes(json, {.chunk_bytes = 20 + trace.Below(1500), .threads = threads}));
    }
  }
}

TEST(JsonChunks, RealTracesReadAlikeWithBothParsers) {
  for (const char* name :
       {"vllm-cuda-graphs.json.gz", "cmake-begin-end.json", "tf1-timeline.json"}) {
    const std::string path = RealTracePath(name);
    if (path.empty()) GTEST_SKIP() << "The real traces are absent.";
    const Reading whole = ReadPath(path, {.threads = 2});
    EXPECT_THAT(whole.spans, testing::Not(IsEmpty()));
    ExpectSame(whole, ReadPath(path, {.chunk_bytes = 16}));
  }
}

}  // namespace
}  // namespace tracezoom
