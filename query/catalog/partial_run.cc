#include "query/catalog/partial_run.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "index/base/text.h"

namespace tracezoom {
namespace {

// A snapshot serves for this long, or for ten times what it took to make.
constexpr absl::Duration kSnapshotLife = absl::Milliseconds(50);

std::string Unknowns(size_t done, size_t hosts) {
  return absl::StrCat(
      "The run is being indexed, and ", done, " of its ", hosts,
      " hosts are done. Of the others, only some tracks and roughly when they are busy are known: "
      "they count in no total, and their clocks are provisional. Ids and the origin may change.");
}

}  // namespace

PartialRun::PartialRun(const RunSource& source, std::shared_ptr<ReadCaches> caches)
    : name_(source.name), caches_(std::move(caches)), diagnostics_(source.diagnostics) {
  for (const HostSource& host : source.hosts) {
    const PieceSource& piece = host.pieces.front();
    if (piece.is_gone) continue;  // Only the whole run can tell whether another supersedes it.
    places_[piece.path] = files_.size();
    files_.push_back({host.name, piece.path});
  }
}

std::shared_ptr<const Run> PartialRun::RecentSnapshot(double progress) {
  const absl::MutexLock lock(&recent_mutex_);
  if (const absl::Time start = absl::Now(); start >= recent_until_) {
    recent_ = Snapshot(progress);
    const absl::Time end = absl::Now();
    recent_until_ = end + std::max(kSnapshotLife, 10 * (end - start));
  }
  return recent_;
}

std::shared_ptr<const Run> PartialRun::Snapshot(double progress) {
  const absl::MutexLock lock(&mutex_);
  if (files_.empty()) return nullptr;
  // One profiler wrote them all, so a host whose date is not yet known takes that of another.
  std::optional<WidePicos> base_time;
  for (auto file = files_.begin(); !base_time && file != files_.end(); ++file) {
    if (file->index) base_time = file->index->base();
    if (file->sketch) base_time = file->sketch->base_time();
  }
  Run::Parts parts{.name = name_, .diagnostics = diagnostics_, .progress = progress};
  for (File& file : files_) parts.hosts.push_back(HostOf(file, base_time.value_or(0)));
  const size_t done = std::ranges::count_if(
      files_, [](const File& file) { return file.index != nullptr || file.has_failed; });
  parts.diagnostics.Add({Finding::kNote, "partial", Unknowns(done, files_.size())}, std::nullopt);
  return std::make_shared<const Run>(std::move(parts));
}

Host PartialRun::HostOf(File& file, WidePicos assumed_base_time) {
  if (file.index) {
    return {.name = file.host, .pieces = {{file.index}}, .track_keys = file.track_keys};
  }
  const Sketch blank;
  Sketch::Picture picture = (file.sketch ? *file.sketch : blank).Draw(assumed_base_time);
  file.track_keys = std::move(picture.track_keys);
  Host host{.name = file.host,
            .pieces = {{*Index::Open("", std::move(picture.manifest), caches_)}},
            .track_keys = file.track_keys};
  if (!file.has_failed) host.sketch = std::move(picture.stretches);
  return host;
}

void PartialRun::Prefer(const std::vector<std::string>& hosts) {
  const absl::MutexLock lock(&mutex_);
  wanted_.clear();
  for (const std::string& host : hosts) {
    const auto file = std::ranges::find(files_, host, &File::host);
    if (file != files_.end()) wanted_.push_back(file->path);
  }
}

std::vector<std::string> PartialRun::WantedFirst() const {
  const absl::MutexLock lock(&mutex_);
  return wanted_;
}

std::shared_ptr<Sketch> PartialRun::BeginSketch(const std::string& trace) {
  const auto place = places_.find(trace);
  if (place == places_.end()) return nullptr;
  const absl::MutexLock lock(&mutex_);
  return files_[place->second].sketch = std::make_shared<Sketch>();
}

void PartialRun::Finish(const BatchFile& file, const absl::StatusOr<IndexedTrace>& index) {
  const auto place = places_.find(file.piece.path);
  if (place == places_.end()) return;
  const auto opened =
      index.ok() ? Index::Open(index->folder, index->manifest, caches_) : index.status();
  const absl::MutexLock lock(&mutex_);
  File& finished = files_[place->second];
  finished.sketch = nullptr;
  finished.index = opened.value_or(nullptr);
  finished.has_failed = !opened.ok();
  if (opened.ok() || file.IsPassedOver(opened.status())) return;
  const absl::Status failure = InContext("A file is left out", opened.status());
  diagnostics_.Add({Finding::kWarning, kUnreadableFile, ToValidUtf8(failure.message())},
                   std::nullopt);
}

}  // namespace tracezoom
