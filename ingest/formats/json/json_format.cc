#include "absl/strings/ascii.h"
#include "ingest/formats/json/json_trace.h"
#include "ingest/formats/reader/format.h"
#include "ingest/input/sniff.h"

namespace tracezoom {
namespace {

// Bazel writes command.profile.gz.
constexpr FormatEnding kJsonEndings[] = {{".pt.trace.json", true},
                                         {".trace.json", true},
                                         {".json"},
                                         {".jsonl"},
                                         {".ndjson"},
                                         {".profile"}};

// A binary format may start with a bracket by chance, so JSON is never more than possible.
Confidence RecognizeJson(absl::string_view head) {
  const bool has_syntax = StartsLikeJson(head) || absl::StripAsciiWhitespace(head).empty();
  // A program that prints its trace may have printed something else first.
  if ((has_syntax || IsText(head)) && HoldsJsonTrace(head)) return Confidence::kPossible;
  return has_syntax ? Confidence::kSyntaxOnly : Confidence::kNone;
}

absl::StatusOr<SourceFacts> ReadJsonInput(Input& input, const ReadContext& context) {
  return ReadJsonTrace(input.stream(), context, input.plain_file());
}

}  // namespace

extern const TraceFormat kJsonFormat{.name = "json",
                                     .title = "Trace Event JSON",
                                     .revision = 3,
                                     .endings = kJsonEndings,
                                     .recognize = RecognizeJson,
                                     .read = ReadJsonInput};

}  // namespace tracezoom
