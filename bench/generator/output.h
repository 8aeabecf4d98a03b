#ifndef TRACEZOOM_BENCH_GENERATOR_OUTPUT_H_
#define TRACEZOOM_BENCH_GENERATOR_OUTPUT_H_

#include "index/base/bytes.h"
#include "index/storage/storage.h"

namespace tracezoom::generator {

// Empties `buffer` into `file` once it holds enough for a large write.
inline absl::Status DrainIfFull(ByteWriter& buffer, WritableFile& file) {
  if (buffer.size() <= size_t{1} << 20) return absl::OkStatus();
  absl::Status status = file.Append(buffer.view());
  buffer.Clear();
  return status;
}

}  // namespace tracezoom::generator

#endif  // TRACEZOOM_BENCH_GENERATOR_OUTPUT_H_
