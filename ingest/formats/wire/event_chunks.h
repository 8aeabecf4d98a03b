// Cutting a file's events into chunks, and carrying chunks to the sink: what XSpace and .trace
// share.

#ifndef TRACEZOOM_INGEST_FORMATS_WIRE_EVENT_CHUNKS_H_
#define TRACEZOOM_INGEST_FORMATS_WIRE_EVENT_CHUNKS_H_

#include <cstdint>
#include <span>
#include <vector>

#include "index/base/parallel.h"
#include "ingest/formats/reader/read_context.h"
#include "ingest/formats/wire/field_cursor.h"

namespace tracezoom {

size_t ChunkBytes(const ReadContext& context);
size_t WindowBytes(const ReadContext& context);

// Adds the event at `cursor`, and any that follow it directly, to `runs`: ranges of about
// `chunk_bytes` that hold whole event fields and nothing else.
absl::Status CollectEvents(FieldCursor& cursor, size_t chunk_bytes, std::vector<FileRange>& runs);
// Likewise, but takes runs from `guesses` unread once the cursor has shown them to be right. They
// are from GuessRuns(), and lose those that the cursor has passed.
absl::Status CollectEvents(FieldCursor& cursor, size_t chunk_bytes,
                           std::span<const FileRange>& guesses, std::vector<FileRange>& runs);

// Copies `run` to the end of `chunk`, and reports the progress.
absl::Status AppendRun(FileWindow& window, FileRange run, Progress& progress, ByteWriter& chunk);

// A worker whose Parse() fills a batch.
class BatchWorker : public ChunkWorker {
 public:
  explicit BatchWorker(EventSink& sink) : sink_(sink) {}

  absl::Status Admit() override;
  absl::Status Finish() override;

 protected:
  EventSink& sink() { return sink_; }
  EventBatch& batch() { return batch_; }

 private:
  EventSink& sink_;
  EventBatch batch_;
  EventSink::Admission admission_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_WIRE_EVENT_CHUNKS_H_
