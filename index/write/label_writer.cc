#include "index/write/label_writer.h"

#include <limits>

namespace tracezoom {
namespace {

constexpr size_t kLabelBlockBytes = 16 << 10;

}  // namespace

absl::StatusOr<LabelId> LabelWriter::Number(const Label& label) {
  if (const auto known = remembered_.find(label.fingerprint); known != remembered_.end()) {
    return known->second;
  }
  if (count_ > std::numeric_limits<uint32_t>::max()) {
    return absl::ResourceExhaustedError("it has more than 2^32 names, which is the limit");
  }
  const auto id = static_cast<LabelId>(count_++);
  if (remembered_.size() < max_remembered_) remembered_.emplace(label.fingerprint, id);
  names_.bytes.String(label.name);
  names_.bytes.String(label.category);
  args_.bytes.String(label.args);
  for (OpenBlock* block : {&names_, &args_}) {
    if (block->bytes.size() >= kLabelBlockBytes) TZ_RETURN_IF_ERROR(Flush(*block));
  }
  return id;
}

absl::Status LabelWriter::Finish() {
  remembered_ = {};
  TZ_RETURN_IF_ERROR(Flush(names_));
  return Flush(args_);
}

absl::Status LabelWriter::Flush(OpenBlock& block) {
  if (block.bytes.empty()) return absl::OkStatus();
  const Node node{.first = std::exchange(block.first, count_), .last = count_ - 1};
  absl::Status status = blocks_.Add(
      {ListKey::Of(block.series), static_cast<uint64_t>(node.first), node}, block.bytes.view());
  block.bytes.Clear();
  return status;
}

}  // namespace tracezoom
