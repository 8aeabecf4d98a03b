#ifndef TRACEZOOM_INGEST_INPUT_BYTE_STREAM_H_
#define TRACEZOOM_INGEST_INPUT_BYTE_STREAM_H_

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "index/base/status.h"

namespace tracezoom {

// Small enough to be in the core's cache still when it is copied on.
inline constexpr size_t kSourceBlockBytes = size_t{128} << 10;

// Bytes that can be read once, in order.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  // Some more bytes, valid until the next call. There are none only at the end, and ever after.
  virtual absl::StatusOr<absl::string_view> NextBlock() = 0;
};

// A source that can be looked into before it is read. Each call ends the life of the bytes that
// the one before gave. Not thread-safe.
class ByteStream {
 public:
  explicit ByteStream(std::unique_ptr<ByteSource> source) : source_(std::move(source)) {}

  // What comes next: at least `count` bytes, unless the stream ends first.
  absl::StatusOr<absl::string_view> Peek(size_t count = 1);
  // Passes bytes that Peek() has shown.
  void Skip(size_t count) {
    ahead_.remove_prefix(count);
    position_ += count;
  }
  // Moves `count` bytes to the end of `out`; fewer only if the stream ends.
  absl::Status AppendTo(std::string& out, size_t count);

  uint64_t position() const { return position_; }

 private:
  std::unique_ptr<ByteSource> source_;
  absl::string_view ahead_;  // In the source's block, or in `joined_`.
  std::string joined_;
  uint64_t position_ = 0;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_INPUT_BYTE_STREAM_H_
