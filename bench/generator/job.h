#ifndef TRACEZOOM_BENCH_GENERATOR_JOB_H_
#define TRACEZOOM_BENCH_GENERATOR_JOB_H_

#include <array>
#include <span>
#include <string>
#include <vector>

#include "bench/generator/generator.h"
#include "bench/generator/script.h"

namespace tracezoom::generator {

// When every job starts, from 1970.
inline constexpr int64_t kStartTimeNs = 1'767'225'600'000'000'000;

struct Track {
  Part part;
  int replica;
  int process;  // 0 is the host, and n is device n - 1.
  int id;       // Unique in the job.
  std::string name;
};

// One playing of a script, in which time runs a little faster here and slower there. That keeps the
// order of any two times, so calls still nest and no kernel comes before its launch.
struct Step {
  static constexpr int kStretchBits = 23;  // Time runs evenly for 8 ms.

  uint64_t number = 0;
  const Script* script = nullptr;
  uint64_t first_correlation = 0;
  std::vector<int64_t> stretch_starts_ns;

  int64_t Time(int64_t script_ns) const {
    const int64_t* const stretch = &stretch_starts_ns[script_ns >> kStretchBits];
    const int64_t within = script_ns & ((1 << kStretchBits) - 1);
    return stretch[0] + ((stretch[1] - stretch[0]) * within >> kStretchBits);
  }
};

// The whole trace. Any track of any step can be played by itself, so that each format can take
// them in the order that it needs. Thread-safe.
class Job {
 public:
  static absl::Status Check(const GeneratorOptions& options);
  // The options must pass Check().
  explicit Job(const GeneratorOptions& options);
  Job(const Job&) = delete;

  const std::vector<Op>& ops() const { return ops_.ops(); }
  // By process, and counters last in each.
  const std::vector<Track>& tracks() const { return tracks_; }
  int process_count() const { return tracks_.back().process + 1; }
  static std::string ProcessName(int process);
  std::string host_name() const;

  uint64_t step_count() const { return step_count_; }
  Step FirstStep() const;
  void Advance(Step& step) const;

  // The events that Play() will give, in the script's own time.
  std::span<const Event> Cues(const Step& step, const Track& track) const {
    const std::span<const Event> all = step.script->parts[track.part];
    return step.number + 1 == step_count_ ? all.first(last_step_counts_[track.id]) : all;
  }

  // Calls `emit` with each event of `track` in `step`, by start and parents first.
  template <typename Emit>
  void Play(const Step& step, const Track& track, Emit emit) const {
    const uint64_t salt = Mix(Mix(Mix(options_.seed, options_.rank), track.id), step.number);
    const uint64_t correlations = step.first_correlation + track.replica * step.script->launches;
    for (const Event& cue : Cues(step, track)) {
      Event event = cue;
      event.start_ns = step.Time(cue.start_ns);
      event.end_ns = IsCounter(track.part) ? event.start_ns : step.Time(cue.end_ns);
      if (cue.correlation != 0) event.correlation += correlations;
      const auto slack = static_cast<int64_t>(Mix(salt, cue.start_ns) % 128);
      if (track.part == kCollective) {
        // Replicas come to a collective at their own times, and leave it together.
        event.start_ns += (event.end_ns - event.start_ns) * slack >> 9;
      } else if (cue.is_leaf) {
        event.end_ns -= (event.end_ns - event.start_ns) * slack >> 11;
      }
      emit(event);
    }
  }

 private:
  void AddTracks();
  const Script& ScriptOf(uint64_t step) const;
  uint64_t SlicesIn(const Script& script) const;
  void Stretch(Step& step, int64_t start_ns) const;
  void CutLastStep(const Script& script, uint64_t slices);

  const GeneratorOptions options_;
  const int replicas_;
  OpTable ops_;
  std::array<Script, kStepKinds> scripts_;
  std::vector<Track> tracks_;
  uint64_t step_count_ = 0;
  std::vector<uint32_t> last_step_counts_;  // By track id.
};

}  // namespace tracezoom::generator

#endif  // TRACEZOOM_BENCH_GENERATOR_JOB_H_
