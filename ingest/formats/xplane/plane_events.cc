#include "ingest/formats/xplane/plane_events.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "ingest/formats/wire/event_chunks.h"
#include "ingest/formats/wire/run_guesser.h"
#include "ingest/formats/xplane/event_decoder.h"

namespace tracezoom {
namespace {

// Consecutive events of a plane, from as many lines as it takes to fill a batch.
struct Chunk {
  struct Run {
    std::shared_ptr<const LineContext> line;
    FileRange range;
  };
  const Plane* plane = nullptr;
  std::vector<Run> runs;
  size_t size = 0;  // Of all the runs.
};

// Deals out the events of some planes in order. One thread at a time.
class ChunkSource {
 public:
  ChunkSource(FileWindow& window, std::span<const TimedPlane> planes, TimeAxis& axis,
              const ReadContext& context, MarkStore& marks, Diagnostics& diagnostics)
      : window_(window),
        planes_(planes),
        axis_(axis),
        context_(context),
        marks_(marks),
        diagnostics_(diagnostics) {}

  // Leaves `chunk` with no runs at the end.
  absl::Status Fill(Chunk& chunk) {
    chunk.runs.clear();
    chunk.size = 0;
    for (; !planes_.empty(); planes_ = planes_.subspan(1), lines_.reset()) {
      chunk.plane = planes_.front().plane;
      if (!lines_) lines_.emplace(window_, chunk.plane->lines, XPlane::kShape, nullptr);
      TZ_RETURN_IF_ERROR(FillFromPlane(chunk));
      if (!chunk.runs.empty()) break;
    }
    return context_.progress.CheckCancelled();
  }

  // Reads the runs one after another, with padding after them. Thread-safe.
  absl::Status Read(const Chunk& chunk, ByteWriter& bytes) const {
    bytes.Clear();
    for (const auto& [line, range] : chunk.runs) {
      TZ_RETURN_IF_ERROR(
          window_.file().ReadAt(range.begin, range.size(), bytes.Room(range.size())));
      bytes.Advance(range.size());
    }
    std::memset(bytes.Room(WireReader::kPaddingBytes), 0, WireReader::kPaddingBytes);
    return absl::OkStatus();
  }

 private:
  absl::Status FillFromPlane(Chunk& chunk) {
    // A guessed run may fall a little short of a chunk.
    while (chunk.size < ChunkBytes(context_) - ChunkBytes(context_) / 8) {
      if (next_run_ < runs_.size()) {
        const FileRange run = runs_[next_run_++];
        chunk.runs.push_back({line_, run});
        chunk.size += run.size();
        context_.progress.SetRead(run.end, window_.file_size());
      } else if (!lines_->Next()) {
        break;
      } else if (lines_->tag() == XPlane::kLine) {
        TZ_RETURN_IF_ERROR(EnterLine());
      }
    }
    return lines_->status();
  }

  absl::Status EnterLine() {
    const auto [plane, profile_start_ns] = planes_.front();
    TZ_ASSIGN_OR_RETURN(const std::vector<FileRange> guesses,
                        GuessRuns(window_.file(), lines_->contents(), XLine::kEvent, context_));
    TZ_ASSIGN_OR_RETURN(Line line,
                        SurveyLine(window_, lines_->contents(), *plane, std::ssize(marks_.lines()),
                                   ChunkBytes(context_), diagnostics_, guesses));
    if (line.event_runs.empty()) return absl::OkStatus();
    const MarkedLine marked = marks_.AddLine(plane->kind, line);
    // A track keeps the place of its first line, whichever lines a later XSpace has.
    line.track.sort_index = marks_.lines()[marked.number].track.sort_index;
    const WidePicos start = axis_.StartOfLine(line.timestamp_ns, profile_start_ns);
    line_ =
        std::make_shared<LineContext>(LineContext{line.track, line.holds_counters, start, marked});
    runs_ = std::move(line.event_runs);
    next_run_ = 0;
    return absl::OkStatus();
  }

  FileWindow& window_;
  std::span<const TimedPlane> planes_;  // From the one in hand on.
  TimeAxis& axis_;
  const ReadContext& context_;
  MarkStore& marks_;
  Diagnostics& diagnostics_;

  std::optional<FieldCursor> lines_;
  std::shared_ptr<const LineContext> line_;
  std::vector<FileRange> runs_;
  size_t next_run_ = 0;
};

class PlaneWorker : public BatchWorker {
 public:
  PlaneWorker(ChunkSource& source, const ReadContext& context, MarkStore& marks)
      : BatchWorker(context.sink),
        source_(source),
        marks_(marks, context.memory_bytes / 16 / context.threads),
        decoder_bytes_(context.memory_bytes / 4 / context.threads) {}

  absl::StatusOr<bool> Take() override {
    TZ_RETURN_IF_ERROR(source_.Fill(chunk_));
    next_run_ = 0;
    return !chunk_.runs.empty();
  }

  absl::Status Parse() override {
    TZ_RETURN_IF_ERROR(source_.Read(chunk_, bytes_));
    unread_ = bytes_.view();
    if (std::exchange(decoded_plane_, chunk_.plane) != chunk_.plane) {
      decoder_.emplace(*chunk_.plane, decoder_bytes_, batch(), marks_);
    }
    return FillBatch();
  }

  absl::Status Admit() override {
    // A chunk whose metadata outgrew one batch makes the others now, while it is its turn.
    while (next_run_ < chunk_.runs.size()) {
      TZ_RETURN_IF_ERROR(sink().Consume(batch()));
      TZ_RETURN_IF_ERROR(FillBatch());
    }
    return BatchWorker::Admit();
  }

 private:
  absl::Status FillBatch() {
    decoder_->BeginBatch();
    for (; next_run_ < chunk_.runs.size(); ++next_run_) {
      auto& [line, range] = chunk_.runs[next_run_];
      TZ_ASSIGN_OR_RETURN(const size_t taken,
                          decoder_->Decode(*line, unread_.substr(0, range.size()), range.begin));
      unread_.remove_prefix(taken);
      range.begin += taken;
      if (!range.empty()) break;
    }
    return marks_.Flush();
  }

  ChunkSource& source_;
  MarkWriter marks_;
  const size_t decoder_bytes_;
  const Plane* decoded_plane_ = nullptr;
  std::optional<EventDecoder> decoder_;
  Chunk chunk_;
  ByteWriter bytes_;
  size_t next_run_ = 0;
  absl::string_view unread_;
};

}  // namespace

absl::Status ReadPlaneEvents(FileWindow& window, std::span<const TimedPlane> planes, TimeAxis& axis,
                             const ReadContext& context, MarkStore& marks,
                             Diagnostics& diagnostics) {
  ChunkSource source(window, planes, axis, context, marks, diagnostics);
  uint64_t chunks = 0;
  for (const TimedPlane& timed : planes) {
    chunks += timed.plane->lines.size() / ChunkBytes(context) + 1;
  }
  return RunChunkWorkers(static_cast<int>(std::min<uint64_t>(context.threads, chunks)),
                         [&] { return std::make_unique<PlaneWorker>(source, context, marks); });
}

}  // namespace tracezoom
