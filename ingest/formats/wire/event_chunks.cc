#include "ingest/formats/wire/event_chunks.h"

#include <algorithm>

namespace tracezoom {

size_t ChunkBytes(const ReadContext& context) {
  // About 4,500 of JAX's events.
  return context.chunk_bytes > 0 ? context.chunk_bytes : size_t{192} << 10;
}

size_t WindowBytes(const ReadContext& context) {
  return std::clamp<size_t>(context.memory_bytes / 16, 64, size_t{4} << 20);
}

absl::Status CollectEvents(FieldCursor& cursor, size_t chunk_bytes, std::vector<FileRange>& runs) {
  if (cursor.is_cut()) return absl::OkStatus();
  TZ_RETURN_IF_ERROR(CheckRecordSize(cursor.contents()));
  const uint64_t begin = cursor.field().begin;
  if (runs.empty() || runs.back().end != begin || runs.back().size() >= chunk_bytes) {
    runs.push_back({begin, begin});
  }
  cursor.ExtendOverRun(chunk_bytes - runs.back().size());
  runs.back().end = cursor.field().end;
  return absl::OkStatus();
}

absl::Status CollectEvents(FieldCursor& cursor, size_t chunk_bytes,
                           std::span<const FileRange>& guesses, std::vector<FileRange>& runs) {
  uint64_t next = cursor.field().begin;
  while (!guesses.empty() && guesses.front().begin < next) guesses = guesses.subspan(1);
  if (guesses.empty()) return CollectEvents(cursor, chunk_bytes, runs);
  if (const uint64_t gap = guesses.front().begin - next; gap > 0) {
    return CollectEvents(cursor, std::min<uint64_t>(chunk_bytes, gap), runs);
  }
  for (; !guesses.empty() && guesses.front().begin == next; guesses = guesses.subspan(1)) {
    next = runs.emplace_back(guesses.front()).end;
  }
  cursor.ExtendTo(next);
  return absl::OkStatus();
}

absl::Status AppendRun(FileWindow& window, FileRange run, Progress& progress, ByteWriter& chunk) {
  TZ_RETURN_IF_ERROR(progress.CheckCancelled());
  TZ_ASSIGN_OR_RETURN(const absl::string_view bytes, window.From(run.begin, run.size()));
  chunk.Raw(bytes.substr(0, run.size()));
  progress.SetRead(run.end, window.file_size());
  return absl::OkStatus();
}

absl::Status BatchWorker::Admit() {
  TZ_ASSIGN_OR_RETURN(admission_, sink_.Admit(batch_));
  return absl::OkStatus();
}

absl::Status BatchWorker::Finish() {
  TZ_RETURN_IF_ERROR(sink_.Write(batch_, admission_));
  batch_.Clear();
  return absl::OkStatus();
}

}  // namespace tracezoom
