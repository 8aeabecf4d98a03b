#include "bench/generator/job.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "index/model/limits.h"

namespace tracezoom::generator {
namespace {

constexpr int kMaxJobTracks = 100'000;
constexpr int kMaxDevices = 8;  // More replicas share them.
constexpr int kPartsOfReplica = kPartCount - kTrainer;

std::string TrackName(Part part, int replica) {
  const int turn = replica / kMaxDevices;
  const int stream = 7 + 3 * turn + (part - kCompute);
  switch (part) {
    case kMain:
      return "MainThread";
    case kQueue:
      return "Batches ready";
    case kTrainer:
      return absl::StrCat("trainer ", replica);
    case kCompute:
      return absl::StrCat("Stream #", stream, "(Compute)");
    case kCollective:
      return absl::StrCat("Stream #", stream, "(Collectives)");
    case kCopy:
      return absl::StrCat("Stream #", stream, "(Memcpy)");
    case kMemory:
      return turn == 0 ? "Bytes allocated" : absl::StrCat("Bytes allocated in pool ", turn);
    default:
      return absl::StrCat("DataLoader worker ", part - kLoader0);
  }
}

}  // namespace

absl::Status Job::Check(const GeneratorOptions& options) {
  if (options.tracks < 1 || options.tracks > kMaxJobTracks) {
    return absl::InvalidArgumentError(
        absl::StrCat("a generated trace has from 1 to ", kMaxJobTracks, " tracks"));
  }
  if (options.slices > kMaxSlices) {
    return absl::InvalidArgumentError(
        absl::StrCat("a generated trace has at most ", kMaxSlices, " slices"));
  }
  return options.rank < 0 ? absl::InvalidArgumentError("ranks count from 0") : absl::OkStatus();
}

Job::Job(const GeneratorOptions& options)
    : options_(options),
      replicas_(std::max(1, (options.tracks - kTrainer + kPartsOfReplica / 2) / kPartsOfReplica)) {
  for (int kind = 0; kind < kStepKinds; ++kind) {
    scripts_[kind] = WriteTrainingStep(static_cast<StepKind>(kind), ops_);
  }
  AddTracks();
  uint64_t left = options.slices;
  while (left > SlicesIn(ScriptOf(step_count_))) left -= SlicesIn(ScriptOf(step_count_++));
  if (left > 0) CutLastStep(ScriptOf(step_count_++), left);
}

void Job::AddTracks() {
  for (int number = 0; number < kPartCount; ++number) {
    const auto part = static_cast<Part>(number);
    for (int replica = 0; replica < (part < kTrainer ? 1 : replicas_); ++replica) {
      const int process = IsOnDevice(part) ? 1 + replica % kMaxDevices : 0;
      tracks_.push_back({part, replica, process, 0, TrackName(part, replica)});
    }
  }
  std::ranges::sort(tracks_, {}, [](const Track& track) {
    const bool is_input = track.part > kMain && track.part < kTrainer;
    return std::tuple(track.process, IsCounter(track.part), is_input, track.replica, track.part);
  });
  for (size_t id = 0; id < tracks_.size(); ++id) tracks_[id].id = static_cast<int>(id);
}

std::string Job::ProcessName(int process) {
  return process == 0 ? "/host:CPU" : absl::StrCat("/device:GPU:", process - 1);
}

std::string Job::host_name() const { return absl::StrCat("worker-", options_.rank); }

const Script& Job::ScriptOf(uint64_t step) const {
  if (step % 100 == 60) return scripts_[kCheckpoints];
  const uint64_t luck = Mix(options_.seed, step) % 100;
  return scripts_[luck < 4 ? kStarvedOfInput : luck < 6 ? kCollectsGarbage : kOrdinary];
}

uint64_t Job::SlicesIn(const Script& script) const {
  uint64_t slices = 0;
  for (int part = 0; part < kPartCount; ++part) {
    if (IsCounter(static_cast<Part>(part))) continue;
    slices += script.parts[part].size() * (part < kTrainer ? 1 : replicas_);
  }
  return slices;
}

// The trace ends in mid-step, as a real one does. Each track's first event is kept before any
// track's second, so that even a short trace has all its tracks.
void Job::CutLastStep(const Script& script, uint64_t slices) {
  std::vector<std::pair<int64_t, Part>> order;
  std::array<std::vector<int>, kPartCount> players;
  for (const Track& track : tracks_) players[track.part].push_back(track.id);
  for (int part = 0; part < kPartCount; ++part) {
    for (const Event& event : script.parts[part]) {
      const bool is_first = &event == script.parts[part].data();
      order.emplace_back(is_first ? -1 : event.start_ns, static_cast<Part>(part));
    }
  }
  std::ranges::sort(order);
  last_step_counts_.resize(tracks_.size());
  for (const auto& [start_ns, part] : order) {
    for (const int id : players[part]) {
      if (slices == 0) return;
      ++last_step_counts_[id];
      if (!IsCounter(part)) --slices;
    }
  }
}

Step Job::FirstStep() const {
  Step step;
  Stretch(step, 0);
  return step;
}

void Job::Advance(Step& step) const {
  const int64_t end_ns = step.Time(step.script->length_ns);
  step.first_correlation += step.script->launches * replicas_;
  ++step.number;
  Stretch(step, end_ns);
}

void Job::Stretch(Step& step, int64_t start_ns) const {
  step.script = &ScriptOf(step.number);
  step.stretch_starts_ns.resize((step.script->length_ns >> Step::kStretchBits) + 2);
  const uint64_t pace = Mix(~options_.seed, step.number);
  uint64_t draws = 0;
  for (int64_t& stretch_start : step.stretch_starts_ns) {
    stretch_start = start_ns;
    const uint64_t luck = Mix(pace, ++draws);
    const bool straggles = (luck >> 32) % 600 == 0;
    const uint64_t percent = straggles ? 400 + luck % 500 : 95 + pace % 4 + luck % 9;
    start_ns += static_cast<int64_t>((percent << Step::kStretchBits) / 100);
  }
}

}  // namespace tracezoom::generator
