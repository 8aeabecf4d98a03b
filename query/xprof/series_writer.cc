#include "query/xprof/series_writer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "index/base/text.h"

namespace tracezoom {
namespace {

constexpr size_t kMaxPartBytes = 512 << 10;
// Past this, strings are forgotten and so sent again.
constexpr size_t kMaxInternedBytes = 1 << 20;
// What an event, a series, a thread or a string costs in memory, beside its text.
constexpr size_t kEntryBytes = 80;

}  // namespace

absl::Status XProfSeriesWriter::Begin(bool /*is_complete*/) {
  Intern("");
  part_.set_full_timespan_start_ps(layout_.extent().start);
  part_.set_full_timespan_end_ps(layout_.extent().end);
  uint32_t position = 1;  // The viewer takes a sort index of 0 for none.
  for (const Host* host : layout_.hosts()) {
    for (const Track* track : host->in_order) TZ_RETURN_IF_ERROR(NameThreads(*track, position));
  }
  return absl::OkStatus();
}

absl::Status XProfSeriesWriter::NameThreads(const Track& track, uint32_t& position) {
  const PageLayout::Thread first = layout_.ThreadOf(track, 0);
  auto& processes = *part_.mutable_metadata()->mutable_processes();
  if (processes.empty() || processes.rbegin()->id() != first.pid) {
    xprof::Metadata::Process& process = *processes.Add();
    process.set_id(first.pid);
    process.set_name(absl::StrCat(ToValidUtf8(track.host->name), " ", track.process_name()));
    process.set_sort_index(position++);
    part_bytes_ += kEntryBytes + process.name().size();
  }
  for (uint32_t i = 0; i < PageLayout::ThreadCountOf(track); ++i) {
    xprof::Metadata::Thread& thread = *processes.rbegin()->add_threads();
    thread.set_id(first.tid + i);
    thread.set_name(track.name());
    thread.set_sort_index(position++);
    part_bytes_ += kEntryBytes + track.name().size();
  }
  return FlushIfLarge();
}

absl::Status XProfSeriesWriter::WriteSlice(const Piece& piece, const Track& track, uint32_t row,
                                           const Slice& slice, std::optional<FlowBinding> flow) {
  if (&piece != piece_) names_.emplace(piece.index->for_scans());
  if (std::exchange(piece_, &piece) != &piece || &track != track_) {
    stored_ = std::ranges::find(track.parts, &piece, &TrackPart::piece)->stored;
  }
  TZ_ASSIGN_OR_RETURN(const EventNames::Entry* const name, names_->Of(*stored_, slice));
  xprof::Series::Event& event = AddEvent(track, row, slice.start);
  event.set_serial(static_cast<uint32_t>(slice.ordinal));
  if (flow) event.set_flow_id(static_cast<uint64_t>(flow->source) + 1);
  series_->add_durations(std::max<Picos>(slice.duration, 1));
  series_->add_name_refs(Intern(name->name));
  return FlushIfLarge();
}

absl::Status XProfSeriesWriter::WriteSample(const Track& track, const Sample& sample) {
  // One such value would blank the viewer's whole chart.
  if (!std::isfinite(sample.value)) return absl::OkStatus();
  AddEvent(track, 0, sample.start).set_counter_value_double(sample.value);
  if (series_->deltas_size() == 1) {
    series_->mutable_metadata()->set_name_ref(Intern(track.name()));
    series_->mutable_metadata()->set_event_stats_ref(Intern("value"));
  }
  return FlushIfLarge();
}

xprof::Series::Event& XProfSeriesWriter::AddEvent(const Track& track, uint32_t row, Picos time) {
  if (series_ == nullptr || &track != track_ || row != row_ || time < last_time_) {
    const bool is_counter = track.kind == TrackKind::kCounter;
    series_ = is_counter ? part_.add_counter_events() : part_.add_complete_events();
    const PageLayout::Thread thread = layout_.ThreadOf(track, row);
    series_->mutable_metadata()->set_process_id(thread.pid);
    if (!is_counter) series_->mutable_metadata()->set_thread_id(thread.tid);
    track_ = &track;
    row_ = row;
    last_time_ = Narrow(-layout_.Shift(*track.host));  // The page's zero.
    part_bytes_ += 3 * kEntryBytes;
  }
  series_->add_deltas(time - std::exchange(last_time_, time));
  part_bytes_ += kEntryBytes;
  return *series_->add_event_metadata();
}

uint32_t XProfSeriesWriter::Intern(const std::string& text) {
  if (const auto known = interned_.find(text); known != interned_.end()) return known->second;
  if (interned_bytes_ > kMaxInternedBytes) {
    interned_.clear();
    interned_bytes_ = 0;
  }
  part_.add_interned_strings(text);
  part_bytes_ += kEntryBytes + text.size();
  interned_bytes_ += kEntryBytes + text.size();
  return interned_[text] = string_count_++;
}

absl::Status XProfSeriesWriter::FlushIfLarge() {
  return part_bytes_ < kMaxPartBytes ? absl::OkStatus() : Finish();
}

absl::Status XProfSeriesWriter::Finish() {
  series_ = nullptr;
  part_bytes_ = 0;
  // Unlike Clear(), this frees the room that each series had.
  return output_(std::exchange(part_, {}).SerializeAsString());
}

}  // namespace tracezoom
