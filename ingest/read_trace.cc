#include "ingest/read_trace.h"

namespace tracezoom {

absl::StatusOr<SourceFacts> ReadTrace(const std::string& path, const ReadContext&) {
  return absl::UnimplementedError(path + ": no reader is built in yet");
}

absl::StatusOr<bool> LooksLikeTrace(const std::string&) { return true; }

}  // namespace tracezoom
