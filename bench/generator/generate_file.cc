#include "absl/strings/match.h"
#include "bench/generator/generator.h"

namespace tracezoom {

absl::Status GenerateFile(const GeneratorOptions& options, const std::string& path) {
  TZ_ASSIGN_OR_RETURN(const auto file, StorageFor(path).Create(path));
  const auto generate = absl::EndsWith(path, ".json") ? GenerateJson : GenerateXSpace;
  TZ_RETURN_IF_ERROR(generate(options, *file));
  return file->Commit();
}

}  // namespace tracezoom
