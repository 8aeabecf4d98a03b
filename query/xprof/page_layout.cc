#include "query/xprof/page_layout.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "ingest/formats/registry.h"

namespace tracezoom {
namespace {

constexpr uint64_t kPidsPerHost = 1000;
constexpr uint64_t kCpuPid = 701;
constexpr uint32_t kMaxAsyncThreads = 32;

uint32_t ThreadCount(const Track& track) {
  if (track.kind == TrackKind::kCounter) return 0;
  return track.kind == TrackKind::kAsync ? std::min(track.rows, kMaxAsyncThreads) : 1;
}

const Index& FirstIndex(const Host& host) { return *host.pieces.front().index; }

bool HasPlanes(const Index& index) { return FormatNamed(index.manifest().format()).has_planes; }

// How long the profile had run at the host's first event. A clock that counts from long before, as
// in most JSON, would only cost the page's doubles their precision.
Picos LeadIn(const Host& host) {
  const Index& index = FirstIndex(host);
  const WidePicos lead = index.origin() - index.base();
  return HasPlanes(index) && lead > 0 && lead < kDay ? Narrow(lead) : 0;
}

// XProf's number for the process within its host, or 0 if it has none.
uint64_t UsualPid(const Track& track) {
  if (!HasPlanes(FirstIndex(*track.host))) return 0;
  if (track.process->name() == "/host:CPU") return kCpuPid;
  const uint64_t pid = static_cast<uint64_t>(track.process->source_id()) + 1;
  return pid < kPidsPerHost ? pid : 0;
}

// Hands out numbers that are wanted while they are free, and then others.
class NumberPool {
 public:
  explicit NumberPool(uint64_t first_spare) : spare_(first_spare) {}

  // Gives the first of `count` consecutive numbers.
  uint64_t Take(std::optional<uint64_t> wanted, uint32_t count) {
    uint64_t first = wanted.value_or(spare_);
    for (uint32_t free = 0; free < count; ++free) {
      while (taken_.contains(first + free)) {
        first = ++spare_;
        free = 0;
      }
    }
    for (uint32_t i = 0; i < count; ++i) taken_.insert(first + i);
    return first;
  }

 private:
  uint64_t spare_;
  absl::flat_hash_set<uint64_t> taken_;
};

}  // namespace

PageLayout::PageLayout(std::vector<const Host*> hosts) : hosts_(std::move(hosts)) {
  std::erase_if(hosts_, [](const Host* host) { return host->tracks.empty(); });
  Window extent{kMaxPicos, -kMaxPicos};
  uint64_t first_pid = kPidsPerHost;
  for (const Host* host : hosts_) {
    zero_ = std::min(zero_, WidePicos{host->start} - LeadIn(*host));
    extent = {std::min(extent.start, host->start), std::max(extent.end, host->end)};
    NumberTracks(*host, first_pid);
    while (thread_counts_.contains(first_pid += kPidsPerHost)) {
    }
  }
  if (!hosts_.empty()) extent_ = {Narrow(extent.start - zero_), Narrow(extent.end - zero_)};
}

void PageLayout::NumberTracks(const Host& host, uint64_t first_pid) {
  NumberPool pids(1);
  NumberPool tids(1);
  const Track* previous = nullptr;
  uint64_t pid = 0;
  for (const Track* track : host.in_order) {
    if (previous == nullptr || previous->process->key() != track->process->key()) {
      const uint64_t usual = UsualPid(*track);
      pid = first_pid + pids.Take(usual > 0 ? std::optional(usual) : std::nullopt, 1);
      tids = NumberPool(1);
    }
    previous = track;
    const stored::Track& stored = *track->parts.back().stored;
    const uint32_t count = ThreadCount(*track);
    std::optional<uint64_t> wanted;
    if (stored.has_source_id() && count == 1) wanted = static_cast<uint32_t>(stored.source_id());
    if (count > 1) wanted = uint64_t{1} << 31;
    first_threads_[track] = {pid, static_cast<uint32_t>(tids.Take(wanted, count))};
    thread_counts_[pid] += count;
  }
}

PageLayout::Thread PageLayout::ThreadOf(const Track& track, uint32_t row) const {
  Thread thread = first_threads_.at(&track);
  if (track.kind == TrackKind::kAsync) thread.tid += row % kMaxAsyncThreads;
  return thread;
}

uint32_t PageLayout::ThreadCountOf(const Track& track) { return ThreadCount(track); }

absl::Status PageLayout::WriteNames(JsonWriter& json, const Output& output) const {
  const char* separator = "";
  uint64_t pid = 0;
  uint64_t position = 0;
  const auto begin = [&](absl::string_view name) -> JsonWriter& {
    json.Raw(std::exchange(separator, ",")).Raw(R"({"ph":"M","name":")").Raw(name);
    return json.Raw(R"(","pid":)").Number(pid);
  };
  for (const Host* host : hosts_) {
    for (const Track* track : host->in_order) {
      const Thread first = first_threads_.at(track);
      if (std::exchange(pid, first.pid) != first.pid) {
        begin("process_name").Raw(R"(,"thread_count":)").Number(thread_counts_.at(pid));
        json.Raw(R"(,"args":{"name":)")
            .String(absl::StrCat(host->name, " ", track->process_name()));
        json.Raw("}}");
        begin("process_sort_index").Raw(R"(,"args":{"sort_index":)").Number(position).Raw("}}");
      }
      for (uint32_t tid = first.tid; tid - first.tid < ThreadCount(*track); ++tid) {
        begin("thread_name").Raw(R"(,"tid":)").Number(tid);
        json.Raw(R"(,"args":{"name":)").String(track->name()).Raw("}}");
        begin("thread_sort_index").Raw(R"(,"tid":)").Number(tid);
        json.Raw(R"(,"args":{"sort_index":)").Number(position++).Raw("}}");
      }
      TZ_RETURN_IF_ERROR(json.FlushIfLarge(output));
    }
  }
  return absl::OkStatus();
}

}  // namespace tracezoom
