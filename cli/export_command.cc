#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "cli/run_command.h"
#include "index/storage/storage.h"
#include "query/engine/export.h"
#include "query/http/encoding.h"

namespace tracezoom {
namespace {

absl::Status WriteToFile(const TraceExport& plan, const std::string& path) {
  if (StorageFor(path).Stat(path).ok()) {
    return absl::AlreadyExistsError(absl::StrCat(path, " exists already, and was left as it is"));
  }
  TZ_ASSIGN_OR_RETURN(const auto file, StorageFor(path).Create(path));
  const char* coding = absl::EndsWith(path, ".gz")    ? "gzip"
                       : absl::EndsWith(path, ".zst") ? "zstd"
                                                      : "";
  const std::unique_ptr<ContentEncoder> encoder = ContentEncoder::Choose(coding);
  const auto append = [&](absl::string_view bytes, bool is_last) -> absl::Status {
    if (!encoder) return file->Append(bytes);
    TZ_ASSIGN_OR_RETURN(const std::string encoded, encoder->Encode(bytes, is_last));
    return file->Append(encoded);
  };
  TZ_RETURN_IF_ERROR(plan.Write([&](absl::string_view bytes) { return append(bytes, false); }));
  TZ_RETURN_IF_ERROR(append("", true));
  return file->Commit();
}

class ExportCommand : public RunCommand {
  void DeclareMore(Arguments& arguments) override {
    DeclareWindow(arguments);
    arguments.Add("--derived", with_derived_, "Include the derived tracks");
    arguments.Add("-o,--output", output_,
                  "A new file, compressed if it ends in .gz or .zst; by default standard output");
  }

  absl::Status Ask(const Run& run) override {
    TZ_ASSIGN_OR_RETURN(const TraceExport plan, TraceExport::Plan(run, scope(), with_derived_));
    if (!output_.empty() && output_ != "-") return WriteToFile(plan, output_);
    return plan.Write([](absl::string_view bytes) {
      Print(bytes);
      return FlushOutput();
    });
  }

  bool with_derived_ = false;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> MakeExportCommand() { return std::make_unique<ExportCommand>(); }

}  // namespace tracezoom
