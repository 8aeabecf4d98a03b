// Writes XSpace files for tests, and reads them back.

#ifndef TRACEZOOM_TESTS_INGEST_XPLANE_XSPACE_BUILDER_H_
#define TRACEZOOM_TESTS_INGEST_XPLANE_XSPACE_BUILDER_H_

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "index/storage/storage.h"
#include "tests/support/recording_sink.h"

namespace tracezoom {

// One field of a message.
std::string Number(int field, uint64_t value);
std::string Bytes(int field, absl::string_view bytes);

struct RefStat {
  std::string text;
};
using StatValue = std::variant<int64_t, double, std::string, RefStat>;
using Stats = std::vector<std::pair<std::string, StatValue>>;

// Its methods give fields, so that a test can put them in any order or damage them.
class PlaneBuilder {
 public:
  explicit PlaneBuilder(std::string name) : name_(std::move(name)) {}

  void Define(const std::string& name, const std::string& display_name, const Stats& stats);
  std::string Event(const std::string& name, int64_t offset_ps, int64_t duration_ps,
                    const Stats& stats = {});
  std::string StatFields(int field, const Stats& stats);
  static std::string Line(int64_t id, absl::string_view name, absl::string_view fields);
  // The plane, with `fields` before its metadata.
  std::string Build(absl::string_view fields) const;
  std::string Metadata() const;

 private:
  uint64_t StatId(const std::string& name);

  std::string name_;
  std::map<std::string, uint64_t> stat_ids_;
  std::map<std::string, uint64_t> event_ids_;
  std::string event_metadata_;
};

struct ReadOptions {
  int threads = 1;
  size_t chunk_bytes = 0;
  size_t memory_bytes = size_t{64} << 20;
};

struct Reading : RecordingSink {
  SourceFacts facts;

  // Each as "name start+duration", for the track with that name, in order of start.
  std::vector<std::string> On(absl::string_view track_name) const;
  std::vector<std::string> Steps() const;
  // Counts by kind.
  std::map<std::string, uint64_t> Findings() const;
};

absl::StatusOr<Reading> TryRead(const ReadableFile& file, const ReadOptions& options = {});
Reading Read(absl::string_view bytes, const ReadOptions& options = {});
// Expects the same from `bytes` whatever the threads, chunks and memory.
Reading ReadEveryWay(absl::string_view bytes);

}  // namespace tracezoom

#endif  // TRACEZOOM_TESTS_INGEST_XPLANE_XSPACE_BUILDER_H_
