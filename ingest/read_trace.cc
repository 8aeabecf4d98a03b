#include "ingest/read_trace.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "ingest/input/input.h"
#include "ingest/input/sniff.h"
#include "ingest/json/json_trace.h"
#include "ingest/xplane/proto_trace.h"

namespace tracezoom {
namespace {

constexpr size_t kHeadBytes = size_t{64} << 10;

enum class Format { kJson, kProto };

absl::StatusOr<absl::string_view> HeadOf(Input& input) {
  TZ_ASSIGN_OR_RETURN(const absl::string_view ahead, input.stream().Peek(kHeadBytes));
  return ahead.substr(0, kHeadBytes);
}

// The refusal is for `name`, which starts with `head`.
absl::StatusOr<Format> Identify(const std::string& name, absl::string_view head) {
  const bool is_blank = absl::StripAsciiWhitespace(head).empty();
  if (is_blank && head.size() < kHeadBytes) {
    return absl::DataLossError(absl::StrCat(
        name, " is empty (", head.empty() ? "0 bytes" : "only white space",
        "). Profilers leave this when a capture passes 2 GB; capture a shorter time."));
  }
  if (IsGitLfsPointer(head)) {
    return absl::DataLossError(absl::StrCat(
        name, " is a Git LFS pointer, not the file itself. Run `git lfs pull` to fetch it."));
  }
  // An XSpace starts with a newline and a length, which may be the code of a bracket.
  if (LooksLikeProtoTrace(head)) return Format::kProto;
  if (is_blank || StartsLikeJson(head)) return Format::kJson;
  if (const std::optional<absl::string_view> foreign = DescribeForeignFormat(head)) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is ", *foreign));
  }
  // A program that prints its trace may have printed something else first.
  if (IsText(head) && HoldsJsonTrace(head)) return Format::kJson;
  return absl::InvalidArgumentError(absl::StrCat(
      name, " is not a trace: it is neither Trace Event JSON, nor an XSpace, nor a .trace file."));
}

absl::StatusOr<SourceFacts> ReadContent(Format format, Input& input, const ReadContext& context) {
  if (format == Format::kJson) return ReadJsonTrace(input.stream(), context);
  TZ_ASSIGN_OR_RETURN(const ReadableFile* file, input.AsFile(context.scratch_folder));
  return ReadProtoTrace(*file, context);
}

absl::StatusOr<SourceFacts> ReadInput(const std::string& name, Input& input,
                                      const ReadContext& context) {
  const absl::StatusOr<absl::string_view> head = HeadOf(input);
  TZ_RETURN_IF_ERROR(InContext(name, head.status()));
  TZ_ASSIGN_OR_RETURN(const Format format, Identify(name, *head));
  absl::StatusOr<SourceFacts> facts = ReadContent(format, input, context);
  TZ_RETURN_IF_ERROR(InContext(name, facts.status()));
  facts->diagnostics.Merge(input.diagnostics());
  return facts;
}

bool HasDamagedCompression(const Input& input) {
  return std::ranges::any_of(input.diagnostics().entries(), [](const Diagnostics::Entry& entry) {
    return entry.severity == Finding::kWarning;
  });
}

}  // namespace

absl::StatusOr<SourceFacts> ReadTrace(const std::string& path, const ReadContext& context) {
  TZ_ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path, context.progress));
  const std::string name = Input::NameOf(path);
  absl::StatusOr<SourceFacts> facts = ReadInput(name, *input, context);
  // What little came out of a broken archive says nothing of what went in.
  if ((absl::IsInvalidArgument(facts.status()) || absl::IsDataLoss(facts.status())) &&
      HasDamagedCompression(*input)) {
    return absl::DataLossError(absl::StrCat(
        name, ": its compressed data is damaged or cut short before any event. Copy it again."));
  }
  if (facts.ok()) context.progress.SetRead(1, 1);
  return facts;
}

absl::StatusOr<bool> LooksLikeTrace(const std::string& path) {
  Progress progress;
  TZ_ASSIGN_OR_RETURN(const std::unique_ptr<Input> input, Input::Open(path, progress));
  const absl::StatusOr<absl::string_view> head = HeadOf(*input);
  TZ_RETURN_IF_ERROR(InContext(path, head.status()));
  if (HasDamagedCompression(*input)) return true;
  const absl::StatusOr<Format> format = Identify(path, *head);
  if (!format.ok()) return !absl::IsInvalidArgument(format.status());
  return *format != Format::kJson || head->size() == kHeadBytes || HoldsJsonTrace(*head);
}

}  // namespace tracezoom
