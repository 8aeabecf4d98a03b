#ifndef TRACEZOOM_INGEST_FORMATS_XPLANE_DERIVE_MARK_WRITER_H_
#define TRACEZOOM_INGEST_FORMATS_XPLANE_DERIVE_MARK_WRITER_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "index/model/event_batch.h"
#include "ingest/formats/xplane/derive/mark_store.h"
#include "ingest/formats/xplane/dictionary.h"

namespace tracezoom {

// Decides which marks an event leaves, and gathers them for one thread.
class MarkWriter {
 public:
  // `memory_bytes` bounds its memory of the texts that the store has already.
  MarkWriter(MarkStore& store, size_t memory_bytes) : store_(store), memory_bytes_(memory_bytes) {}

  void Add(const MarkedLine& line, const EventBatch::Span& span, absl::string_view name,
           const RoleStats& stats) {
    if (store_.has_device_lines() || IsRoot(stats)) AddMarks(line, span, name, stats);
  }
  // Hands the marks to the store, and reports any error since the last call.
  absl::Status Flush();

 private:
  static bool IsRoot(const RoleStats& stats) {
    return stats.Has(StatRole::kStepName) ||
           (stats.Number(StatRole::kIsRoot) != 0 && stats.Has(StatRole::kStepNumber));
  }
  void AddMarks(const MarkedLine& line, const EventBatch::Span& span, absl::string_view name,
                const RoleStats& stats);
  FileRange SaveOpText(PlaneKind plane, const RoleStats& stats);
  FileRange Save(absl::string_view text);

  MarkStore& store_;
  const size_t memory_bytes_;
  std::vector<Mark> marks_;
  absl::flat_hash_map<uint64_t, Mark> last_launches_;  // By LaunchTarget.
  absl::flat_hash_map<Fingerprint, FileRange> saved_;
  ByteWriter text_;
  absl::Status status_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_FORMATS_XPLANE_DERIVE_MARK_WRITER_H_
