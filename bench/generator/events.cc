// A job as batches for a sink, as a reader would send them.

#include <optional>

#include "absl/strings/str_cat.h"
#include "bench/generator/job.h"
#include "index/base/parallel.h"

namespace tracezoom {
namespace generator {
namespace {

constexpr size_t kEventsInBatch = 4096;

// The next track to play.
struct Cursor {
  Step step;
  size_t track = 0;
};

class BatchMaker : public ChunkWorker {
 public:
  BatchMaker(const Job& job, Cursor& cursor, EventSink& sink)
      : job_(job), cursor_(cursor), sink_(sink) {}

  absl::StatusOr<bool> Take() override {
    if (cursor_.track == job_.tracks().size()) {
      job_.Advance(cursor_.step);
      cursor_.track = 0;
    }
    if (cursor_.step.number >= job_.step_count()) return false;
    step_ = cursor_.step;
    const size_t first = cursor_.track;
    for (size_t events = 0; events < kEventsInBatch && cursor_.track < job_.tracks().size();) {
      events += job_.Cues(step_, job_.tracks()[cursor_.track++]).size();
    }
    tracks_ = std::span(job_.tracks()).subspan(first, cursor_.track - first);
    return true;
  }

  absl::Status Parse() override {
    batch_.Clear();
    ops_.assign(job_.ops().size(), {});
    words_.clear();
    correlation_ = batch_.args().Intern("correlation_id");
    for (const Track& track : tracks_) {
      const EventBatch::TrackRef ref = Describe(track);
      job_.Play(step_, track, [&](const Event& event) {
        if (!IsCounter(track.part)) return AddSlice(track, ref, event);
        batch_.AddSample({event.start_ns * kNanosecond, event.value, 0, ref});
      });
    }
    return absl::OkStatus();
  }

  absl::Status Admit() override {
    TZ_ASSIGN_OR_RETURN(admission_, sink_.Admit(batch_));
    return absl::OkStatus();
  }
  absl::Status Finish() override { return sink_.Write(batch_, admission_); }

 private:
  // An op as this batch knows it.
  struct KnownOp {
    EventBatch::LabelRef label;
    size_t first_word;  // Each argument has a word for its key, and a string one for its value.
  };

  EventBatch::TrackRef Describe(const Track& track) {
    const std::string process = Job::ProcessName(track.process);
    batch_.DescribeProcess({.key = process, .sort_index = track.process});
    return batch_.AddTrack({.process = process,
                            .key = absl::StrCat(track.id + 1),
                            .kind = IsCounter(track.part)    ? TrackKind::kCounter
                                    : IsOnDevice(track.part) ? TrackKind::kDevice
                                                             : TrackKind::kHost,
                            .name = track.name,
                            .sort_index = track.id,
                            .source_id = track.id + 1});
  }

  KnownOp Learn(uint32_t number) {
    const Op& op = job_.ops()[number];
    const std::string name =
        number == OpTable::kStep ? absl::StrCat(op.name, step_.number) : op.name;
    const KnownOp known{batch_.InternLabel(name, op.category), words_.size()};
    for (const OpArg& arg : op.args) {
      words_.push_back(batch_.args().Intern(arg.key));
      if (const auto* text = std::get_if<std::string>(&arg.value)) {
        words_.push_back(batch_.args().Intern(*text));
      }
    }
    return known;
  }

  void AddSlice(const Track& track, EventBatch::TrackRef ref, const Event& event) {
    std::optional<KnownOp>& known = ops_[event.op];
    if (!known) known = Learn(event.op);
    const Picos start = event.start_ns * kNanosecond;
    const Picos duration = event.end_ns * kNanosecond - start;
    ArgsWriter& args = batch_.args();
    size_t word = known->first_word;
    for (const OpArg& arg : job_.ops()[event.op].args) {
      const ArgsWriter::Word key = words_[word++];
      if (const auto* number = std::get_if<int64_t>(&arg.value)) {
        args.AddInt(key, *number);
      } else if (const auto* real = std::get_if<double>(&arg.value)) {
        args.AddDouble(key, *real);
      } else {
        args.AddWord(key, words_[word++]);
      }
    }
    if (event.op == OpTable::kStep) {
      args.AddInt(args.Intern("step_num"), static_cast<int64_t>(step_.number));
      batch_.AddStep({start, duration, ref, known->label});
    }
    if (event.correlation != 0) args.AddInt(correlation_, static_cast<int64_t>(event.correlation));
    batch_.AddSpan({.time = start, .duration = duration, .track = ref, .label = known->label});
    if (event.correlation != 0) {
      batch_.AddFlowLink({.id = event.correlation},
                         IsOnDevice(track.part) ? FlowRole::kIn : FlowRole::kOut);
    }
  }

  const Job& job_;
  Cursor& cursor_;
  EventSink& sink_;
  Step step_;
  std::span<const Track> tracks_;
  EventBatch batch_;
  EventSink::Admission admission_;
  std::vector<std::optional<KnownOp>> ops_;
  std::vector<ArgsWriter::Word> words_;
  ArgsWriter::Word correlation_{};
};

}  // namespace
}  // namespace generator

absl::StatusOr<SourceFacts> GenerateEvents(const GeneratorOptions& options, EventSink& sink,
                                           int threads) {
  TZ_RETURN_IF_ERROR(generator::Job::Check(options));
  const generator::Job job(options);
  generator::Cursor cursor{job.FirstStep()};
  TZ_RETURN_IF_ERROR(RunChunkWorkers(
      threads, [&] { return std::make_unique<generator::BatchMaker>(job, cursor, sink); }));
  return SourceFacts{.format = "generated",
                     .base_time = WidePicos{generator::kStartTimeNs} * kNanosecond,
                     .rank = options.rank,
                     .properties = {{"hostname", job.host_name()}}};
}

}  // namespace tracezoom
