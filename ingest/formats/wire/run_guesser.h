#ifndef TRACEZOOM_INGEST_FORMATS_WIRE_RUN_GUESSER_H_
#define TRACEZOOM_INGEST_FORMATS_WIRE_RUN_GUESSER_H_

#include <vector>

#include "ingest/formats/reader/read_context.h"
#include "ingest/formats/wire/file_window.h"
#include "ingest/formats/wire/wire_reader.h"

namespace tracezoom {

// A message's fields can only be found one after another, so finding them in parallel is a wager.
// Each thread looks in a stretch of `message` for something like a field with `tag`, which is one
// byte, and walks on from there. If a field does begin where a guess does, the guess holds only
// whole fields with that tag.
//
// Guesses come in order, and take about ChunkBytes() each. A short message gets none.
absl::StatusOr<std::vector<FileRange>> GuessRuns(const ReadableFile& file, FileRange message,
                                                 WireTag tag, const ReadContext& context);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_WIRE_RUN_GUESSER_H_
