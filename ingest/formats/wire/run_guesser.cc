#include "ingest/formats/wire/run_guesser.h"

#include <algorithm>
#include <atomic>

#include "ingest/formats/wire/event_chunks.h"

namespace tracezoom {
namespace {

// A walk starts this far before its stretch. One that starts inside a field soon fails, or falls
// in with the true ones.
constexpr uint64_t kLeadInBytes = 1024;
constexpr uint64_t kLeastStretchBytes = 256;
constexpr uint64_t kLeastStretches = 4;
// These limits keep a wrong start cheap. Real fields beyond them are left to the cursor.
constexpr uint64_t kMaxGuessedFieldBytes = 64 << 10;
constexpr int kMaxStarts = 256;
constexpr int kConvincingFields = 8;

// `bytes` are the file's from `offset` on, with the head of any field that starts in `stretch`.
FileRange GuessRun(absl::string_view bytes, uint64_t offset, FileRange stretch,
                   uint64_t message_end, WireTag tag) {
  size_t start = bytes.find(static_cast<char>(tag));
  for (int tries = 0; tries < kMaxStarts && start != bytes.npos; ++tries) {
    FileRange run;
    int fields = 0;
    uint64_t next = offset + start;
    for (; next < stretch.end; ++fields) {
      WireReader head(bytes.substr(next - offset));
      if (head.Byte() != tag) break;
      const uint64_t size = head.Varint();
      const uint64_t end = offset + (head.position() - bytes.data()) + size;
      if (!head.ok() || size > kMaxGuessedFieldBytes || end > message_end) break;
      if (next >= stretch.begin) run.Include({next, end});
      next = end;
    }
    if (!run.empty() && (next >= stretch.end || fields >= kConvincingFields)) return run;
    start = bytes.find(static_cast<char>(tag), start + 1);
  }
  return {};
}

}  // namespace

absl::StatusOr<std::vector<FileRange>> GuessRuns(const ReadableFile& file, FileRange message,
                                                 WireTag tag, const ReadContext& context) {
  message.end = std::max(message.begin, std::min(message.end, file.size()));
  const uint64_t stretch_bytes = ChunkBytes(context);
  const uint64_t count = (message.size() + stretch_bytes - 1) / stretch_bytes;
  if (stretch_bytes < kLeastStretchBytes || count < kLeastStretches)
    return std::vector<FileRange>();

  std::vector<FileRange> guesses(count);
  std::atomic<uint64_t> next = 0;
  const uint64_t threads = std::min<uint64_t>(context.threads, count / 2);
  TZ_RETURN_IF_ERROR(ParallelFor(threads, context.threads, [&](size_t) -> absl::Status {
    ByteWriter buffer;
    for (uint64_t i = next++; i < count; i = next++) {
      TZ_RETURN_IF_ERROR(context.progress.CheckCancelled());
      const uint64_t begin = message.begin + i * stretch_bytes;
      const FileRange stretch{begin, std::min(begin + stretch_bytes, message.end)};
      const FileRange read{begin - std::min(begin - message.begin, kLeadInBytes),
                           std::min<uint64_t>(stretch.end + kMaxVarintBytes, message.end)};
      char* const bytes = buffer.Room(read.size());
      TZ_RETURN_IF_ERROR(file.ReadAt(read.begin, read.size(), bytes));
      guesses[i] = GuessRun({bytes, read.size()}, read.begin, stretch, message.end, tag);
    }
    return absl::OkStatus();
  }));
  std::erase_if(guesses, [](FileRange guess) { return guess.empty(); });
  return guesses;
}

}  // namespace tracezoom
