#include "tests/support/recording_sink.h"

#include "absl/strings/str_cat.h"

namespace tracezoom {
namespace {

absl::StatusOr<std::map<std::string, std::string>> SpellArgs(const Label& label,
                                                             const ArgsTable& own, size_t list) {
  static constexpr const char* kTypes[] = {"int", "uint", "double", "string", "bytes", "json"};
  TZ_ASSIGN_OR_RETURN(const ArgsTable shared, ArgsTable::Parse(label.args));
  std::vector<Arg> args;
  if (shared.list_count() > 0) shared.MergeInto(0, args);
  own.MergeInto(list, args);
  std::map<std::string, std::string> spelt;
  for (const Arg& arg : args) {
    spelt[std::string(arg.key)] = absl::StrCat(kTypes[arg.value.index()], ":", ArgText(arg.value));
  }
  return spelt;
}

}  // namespace

absl::StatusOr<EventSink::Admission> RecordingSink::Admit(const EventBatch& batch) {
  for (const ProcessDescription& process : batch.processes()) {
    processes.try_emplace(process.key, process).first->second.Update(process);
  }
  for (const TrackDescription& track : batch.tracks()) {
    tracks.try_emplace({track.process, track.key}, track).first->second.Update(track);
  }
  const auto key_of = [&](EventBatch::TrackRef ref) {
    const TrackDescription& track = batch.tracks().at(static_cast<size_t>(ref));
    return TrackKey(track.process, track.key);
  };
  const auto label_of = [&](EventBatch::LabelRef ref) {
    return batch.labels().at(static_cast<size_t>(ref));
  };

  ByteWriter arg_bytes;
  batch.args().AppendTo(arg_bytes);
  TZ_ASSIGN_OR_RETURN(const ArgsTable table, ArgsTable::Parse(arg_bytes.view()));
  const size_t first = spans.size();
  for (const EventBatch::Span& span : batch.spans()) {
    const Label label = label_of(span.label);
    TZ_ASSIGN_OR_RETURN(auto args, SpellArgs(label, table, spans.size() - first));
    spans.push_back({span.type, key_of(span.track), std::string(label.name),
                     std::string(label.category), span.time, span.duration, span.offset,
                     span.is_annotation, std::move(args)});
  }
  for (const auto& async : batch.async_keys()) spans.at(first + async.span).async_key = async.key;
  for (const auto& link : batch.flow_links()) {
    spans.at(first + link.span).links.push_back({link.key, link.role, link.is_implied});
  }
  for (const auto& sample : batch.samples()) {
    samples.push_back({key_of(sample.track), sample.time, ArgText(sample.value)});
  }
  for (const auto& point : batch.flow_points()) {
    points.push_back({key_of(point.track), point.time, point.key, point.role, point.binding});
  }
  for (const auto& step : batch.steps()) {
    steps.push_back({std::string(label_of(step.label).name), step.time, step.duration});
  }
  diagnostics.Merge(batch.diagnostics());
  return Admission();
}

}  // namespace tracezoom
