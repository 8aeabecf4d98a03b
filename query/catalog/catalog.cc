#include "query/catalog/catalog.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "index/base/text.h"
#include "index/format/manifest.h"
#include "query/catalog/run_entry.h"

namespace tracezoom {

// A run whose files change gets a new entry.
struct Catalog::Entry {
  enum State { kWaiting, kIndexing, kReady, kFailed };

  explicit Entry(RunSource found) : source(std::move(found)) {}

  // Whether an opening that began after so many reports of damage is still of use. Meanwhile
  // another thread may have opened the run, and a query may have found that index damaged.
  bool Awaits(int reports) const { return !run && damage_reports == reports; }

  const RunSource source;
  const Fingerprint signature = source.Signature();
  RunProgress progress;
  std::mutex opening;  // So that requests that come together open it once.

  // Under the catalog's mutex.
  State state = kWaiting;
  bool was_tried = false;  // OpenRunIfIndexed() has failed.
  uint64_t last_use = 0;
  Clock::time_point failed_at;
  absl::Status failure;
  std::shared_ptr<const Run> run;  // May be closed while the state is kReady.
  api::RunEntry listing = DescribeSource(source);
  bool has_met_damage = false;
  size_t run_bytes = 0;
  std::string damaged_index;  // Its folder.
  int damage_reports = 0;
};

namespace {

// A fault of the disk or the network may pass.
constexpr std::chrono::seconds kRetryAfter(30);
// Damage that keeps coming back must reach the client as an error in the end.
constexpr int kQuietRepairs = 8;

size_t MemoryBytes(const Run& run) {
  size_t bytes = 0;
  for (const Host& host : run.hosts()) {
    bytes += host.tracks.size() * (sizeof(Track) + sizeof(void*));
    for (const Piece& piece : host.pieces) {
      bytes += piece.index->manifest().SpaceUsedLong() +
               piece.tracks.size() * (sizeof(TrackPart) + 2 * sizeof(void*));
    }
  }
  return bytes;
}

}  // namespace

void Catalog::Options::LimitCaches(size_t bytes) {
  bytes -= ReadCaches::kTableBytes;
  max_open_bytes = bytes / 4;
  opening.caches = std::make_shared<ReadCaches>(bytes - max_open_bytes);
}

Catalog::Catalog(Options options)
    : options_(std::move(options)),
      scanner_(options_.paths, options_.opening.indexing, options_.merges) {
  Scan();
  scanning_ = std::jthread([this] { ScanUntilStopped(); });
  indexing_ = std::jthread([this] { IndexUntilStopped(); });
}

Catalog::~Catalog() { Stop(); }

void Catalog::Stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  for (const auto& entry : entries_) entry->progress.Cancel();
  changed_.notify_all();
}

api::Runs Catalog::List() {
  ScanIf([&] { return scanner_.IsStale(); });
  const std::lock_guard lock(mutex_);
  api::Runs runs;
  runs.set_revision(revision_);
  for (const auto& entry : entries_) {
    api::RunEntry& listed = *runs.add_runs() = entry->listing;
    if (entry->state == Entry::kIndexing) listed.set_progress(entry->progress.fraction());
  }
  if (!scan_error_.empty()) {
    runs.set_message(ToValidUtf8(scan_error_));
  } else if (entries_.empty()) {
    runs.set_message(ToValidUtf8(NoProfileMessage(absl::StrJoin(options_.paths, ", "))));
  }
  return runs;
}

absl::StatusOr<Catalog::Lookup> Catalog::Find(const std::string& name) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Entry> entry = EntryNamed(name);
  if (!entry) {
    lock.unlock();
    const api::Runs runs = List();
    lock.lock();
    if (entry = EntryNamed(name); !entry) {
      return absl::NotFoundError(absl::StrCat(
          name.empty() ? "there is no run" : absl::StrCat("there is no run \"", name, "\""),
          runs.has_message() ? ": " : "", runs.message()));
    }
  }
  entry->last_use = ++uses_;

  // A run that needs no indexing does not wait behind one that does.
  const auto may_be_indexed = [&] { return !entry->run && !entry->was_tried; };
  if (may_be_indexed()) {
    lock.unlock();
    const std::lock_guard opening(entry->opening);
    lock.lock();
    if (may_be_indexed()) {
      const OpenOptions how = OpeningOf(*entry);
      const int reports = entry->damage_reports;
      lock.unlock();
      const std::shared_ptr<const Run> run = OpenRunIfIndexed(entry->source, how);
      lock.lock();
      if (run && entry->Awaits(reports)) Settle(*entry, run);
      entry->was_tried = !entry->run;
    }
  }
  if (entry->run) return Lookup{entry->run};
  if (entry->state == Entry::kFailed && Clock::now() - entry->failed_at < kRetryAfter) {
    return absl::FailedPreconditionError(entry->failure.message());
  }
  if (entry->state != Entry::kIndexing) entry->state = Entry::kWaiting;
  changed_.notify_all();
  Lookup lookup;
  lookup.indexing.set_run(entry->source.name);
  lookup.indexing.set_state(entry->state == Entry::kIndexing ? "indexing" : "waiting");
  lookup.indexing.set_progress(std::min(entry->progress.fraction(), 1.0));
  return lookup;
}

absl::StatusOr<std::shared_ptr<const Run>> Catalog::Await(
    const std::string& name, const std::function<bool()>& is_abandoned) {
  while (!is_abandoned || !is_abandoned()) {
    std::unique_lock lock(mutex_);
    const uint64_t known = revision_;
    if (stopped_) return absl::UnavailableError("the server is stopping");
    lock.unlock();
    TZ_ASSIGN_OR_RETURN(Lookup lookup, Find(name));
    if (lookup.run) return std::move(lookup.run);
    AwaitChange(known, std::chrono::seconds(1));
  }
  return absl::CancelledError("the client has gone");
}

uint64_t Catalog::revision() {
  const std::lock_guard lock(mutex_);
  return revision_;
}

void Catalog::AwaitChange(uint64_t known, std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return stopped_ || revision_ != known; });
}

bool Catalog::ReportDamage(const Run& run, const absl::Status& damage) {
  const Index* damaged = nullptr;
  for (const Host& host : run.hosts()) {
    for (const Piece& piece : host.pieces) {
      if (absl::StartsWith(damage.message(), piece.index->folder())) damaged = piece.index.get();
    }
  }
  if (damaged == nullptr) return false;
  // If the index has been replaced since it was opened, the new one deserves a try.
  const absl::StatusOr<stored::Manifest> now = ReadManifest(damaged->folder());
  const bool is_same =
      now.ok() && now->SerializeAsString() == damaged->manifest().SerializeAsString();

  const std::lock_guard lock(mutex_);
  const std::shared_ptr<Entry> entry = EntryNamed(run.name());
  if (!entry) return false;
  if (entry->run.get() != &run) return true;  // Another request has reported it.
  entry->run = nullptr;
  entry->state = Entry::kWaiting;
  entry->was_tried = is_same;
  entry->has_met_damage = true;
  if (is_same) entry->damaged_index = damaged->folder();
  changed_.notify_all();
  return ++entry->damage_reports <= kQuietRepairs;
}

void Catalog::Scan() {
  ScanIf([] { return true; });
}

void Catalog::ScanIf(absl::FunctionRef<bool()> is_wanted) {
  const std::lock_guard scan_lock(scan_mutex_);
  if (!is_wanted()) return;
  auto [found, error] = scanner_.Scan();

  const std::lock_guard lock(mutex_);
  scan_error_ = error;
  if (!error.empty() && !entries_.empty()) return;  // A passing fault takes no run away.
  absl::flat_hash_map<std::string, std::shared_ptr<Entry>> known;
  for (const auto& entry : entries_) known[entry->source.name] = entry;
  std::vector<std::shared_ptr<Entry>> entries;
  for (RunSource& source : found) {
    const auto old = known.find(source.name);
    if (old != known.end() && old->second->signature == source.Signature()) {
      entries.push_back(std::move(known.extract(old).mapped()));
    } else {
      entries.push_back(std::make_shared<Entry>(std::move(source)));
    }
  }
  for (const auto& [name, outdated] : known) outdated->progress.Cancel();
  if (entries == entries_) return;
  entries_ = std::move(entries);
  ++revision_;
  changed_.notify_all();
}

void Catalog::ScanUntilStopped() {
  while (true) {
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, options_.scan_interval, [&] { return stopped_; })) return;
    lock.unlock();
    ScanIf([&] { return scanner_.IsDue(options_.scan_interval); });
  }
}

void Catalog::IndexUntilStopped() {
  std::unique_lock lock(mutex_);
  while (true) {
    std::shared_ptr<Entry> entry;
    changed_.wait(lock, [&] { return stopped_ || (entry = NextToIndex()); });
    if (stopped_) return;
    entry->state = Entry::kIndexing;
    entry->listing.set_state("indexing");
    OpenOptions opening = OpeningOf(*entry);
    opening.indexing.damaged_index = std::exchange(entry->damaged_index, "");
    const int reports = entry->damage_reports;
    lock.unlock();
    const auto opened = OpenRun(entry->source, opening, entry->progress);
    lock.lock();
    if (entry->Awaits(reports)) Settle(*entry, opened);
  }
}

OpenOptions Catalog::OpeningOf(const Entry& entry) const {
  OpenOptions opening = options_.opening;
  opening.indexing.trusts_summary = !entry.has_met_damage;
  opening.clocks.is_lenient = true;  // They are meant for some of the runs.
  return opening;
}

std::shared_ptr<Catalog::Entry> Catalog::EntryNamed(const std::string& name) const {
  const auto entry = std::ranges::find_if(
      entries_, [&](const auto& e) { return name.empty() || e->source.name == name; });
  return entry == entries_.end() ? nullptr : *entry;
}

std::shared_ptr<Catalog::Entry> Catalog::NextToIndex() const {
  std::shared_ptr<Entry> next;
  for (const auto& entry : entries_) {
    if (entry->state != Entry::kWaiting) continue;
    if (!next || entry->last_use > next->last_use) next = entry;
  }
  return next;
}

void Catalog::Settle(Entry& entry, const absl::StatusOr<std::shared_ptr<const Run>>& opened) {
  entry.was_tried = !opened.ok();
  entry.listing = DescribeSource(entry.source);
  if (opened.ok()) {
    entry.state = Entry::kReady;
    entry.run = *opened;
    entry.run_bytes = MemoryBytes(*entry.run);
    DescribeContents(*entry.run, entry.listing);
  } else {
    entry.state = Entry::kFailed;
    entry.failed_at = Clock::now();
    entry.failure = opened.status();
    entry.listing.set_state("failed");
    entry.listing.set_error(ToValidUtf8(opened.status().message()));
  }
  CloseRunsBeside(entry);
  ++revision_;
  changed_.notify_all();
}

void Catalog::CloseRunsBeside(const Entry& kept) {
  std::vector<Entry*> open;
  for (const auto& entry : entries_) {
    if (entry->run && entry.get() != &kept) open.push_back(entry.get());
  }
  std::ranges::sort(open, std::greater(), &Entry::last_use);
  size_t runs = 1;
  size_t bytes = kept.run_bytes;
  for (Entry* entry : open) {
    bytes += entry->run_bytes;
    if (++runs > options_.max_open_runs || bytes > options_.max_open_bytes) entry->run = nullptr;
  }
}

}  // namespace tracezoom
