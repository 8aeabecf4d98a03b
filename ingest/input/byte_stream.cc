#include "ingest/input/byte_stream.h"

namespace tracezoom {

absl::StatusOr<absl::string_view> ByteStream::Peek(size_t count) {
  if (ahead_.empty()) {
    TZ_ASSIGN_OR_RETURN(ahead_, source_->NextBlock());
  }
  if (ahead_.empty() || ahead_.size() >= count) return ahead_;
  joined_ = std::string(ahead_);
  ahead_ = {};
  while (joined_.size() < count) {
    TZ_ASSIGN_OR_RETURN(const absl::string_view block, source_->NextBlock());
    if (block.empty()) break;
    joined_.append(block.data(), block.size());
  }
  return ahead_ = joined_;
}

absl::Status ByteStream::AppendTo(std::string& out, size_t count) {
  while (count > 0) {
    TZ_ASSIGN_OR_RETURN(absl::string_view block, Peek());
    if (block.empty()) break;
    block = block.substr(0, count);
    out.append(block.data(), block.size());
    Skip(block.size());
    count -= block.size();
  }
  return absl::OkStatus();
}

}  // namespace tracezoom
