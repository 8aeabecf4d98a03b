#include "ingest/formats/xplane/derive/mark_writer.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "ingest/formats/xplane/derive/early_ends.h"
#include "ingest/formats/xplane/flow_ends.h"

namespace tracezoom {
namespace {

std::string StepName(absl::string_view event_name, const RoleStats& stats) {
  if (stats.Has(StatRole::kStepName)) return std::string(stats.Text(StatRole::kStepName));
  if (!stats.Has(StatRole::kStepNumber)) return std::string(event_name);
  return NumberedStepName(event_name, static_cast<int64_t>(stats.Number(StatRole::kStepNumber)));
}

}  // namespace

void MarkWriter::AddMarks(const MarkedLine& line, const EventBatch::Span& span,
                          absl::string_view name, const RoleStats& stats) {
  if (line.role == LineRole::kAsync || stats.Number(StatRole::kIsAsync) != 0) return;
  const bool is_on_device = line.plane != PlaneKind::kHost;
  const WidePicos time = span.time + (is_on_device ? Mark::kDeviceDelay : 0);
  const auto add = [&](Mark::Kind kind, uint64_t first = 0, uint64_t second = 0) {
    marks_.push_back({time, span.duration, span.offset, first, second, line.number, kind});
  };
  const auto add_text = [&](Mark::Kind kind, FileRange text) { add(kind, text.begin, text.end); };

  const bool is_step = is_on_device ? line.role == LineRole::kSteps : IsRoot(stats);
  const bool is_op = is_on_device && !line.is_annotation;
  if (stats.Has(StatRole::kGroupId) && (is_step || is_op)) {
    add(Mark::kGroup, stats.Number(StatRole::kGroupId));
  }
  if (is_step)
    add_text(is_on_device ? Mark::kDeviceStep : Mark::kRoot, Save(StepName(name, stats)));
  if (!store_.has_device_lines()) return;

  ForEachFlowEnd(stats, is_on_device, [&](MatchKey key, FlowRole role) {
    if (role != FlowRole::kOut) add(Mark::kFlowIn, key.domain, key.id);
    if (role != FlowRole::kIn) add(Mark::kFlowOut, key.domain, key.id);
  });
  if (line.role == LineRole::kModules && line.plane != PlaneKind::kGpu) add(Mark::kModule);
  if (is_op) add_text(Mark::kOp, SaveOpText(line.plane, stats));
  if (const auto target = is_on_device ? std::nullopt : TargetOfLaunch(stats)) {
    const Mark launch{time, span.duration, span.offset, *target, 0, line.number, Mark::kLaunch};
    Mark& last = last_launches_.try_emplace(*target, launch).first->second;
    if (last < launch) last = launch;
  }
}

FileRange MarkWriter::SaveOpText(PlaneKind plane, const RoleStats& stats) {
  // A copy carries the stats of whatever op asked for it, but is no part of that op's run.
  if (plane == PlaneKind::kGpu && !stats.Has(StatRole::kKernelDetails)) return {};
  OpText op{stats.Text(StatRole::kFrameworkOp), stats.Text(StatRole::kSource),
            stats.Text(StatRole::kHloModule), stats.Text(StatRole::kHloOp)};

  // XLA's kernels have a placeholder for a framework op, and give the real one as `name`.
  std::string framework_op;
  const bool has_placeholder = op.framework_op.empty() || op.framework_op == "XlaModule:";
  if (has_placeholder && !op.hlo_op.empty()) {
    const absl::string_view name = stats.Text(StatRole::kOpName);
    op.framework_op = framework_op = absl::StrCat(name, name.empty() ? "" : ":");
  }
  std::string module;
  if (!op.module.empty() && stats.Has(StatRole::kProgramId)) {
    op.module = module = absl::StrCat(op.module, "(", stats.Number(StatRole::kProgramId), ")");
  }
  text_.Clear();
  op.AppendTo(text_);
  return Save(text_.view());
}

FileRange MarkWriter::Save(absl::string_view text) {
  constexpr size_t kEntryBytes = 2 * (sizeof(Fingerprint) + sizeof(FileRange));
  if (saved_.size() * kEntryBytes > memory_bytes_) saved_.clear();
  const auto [entry, added] = saved_.try_emplace(Fingerprint::Of({text}));
  if (added) {
    const absl::StatusOr<FileRange> place = store_.AddText(text);
    status_.Update(place.status());
    entry->second = place.value_or(FileRange());
  }
  return entry->second;
}

absl::Status MarkWriter::Flush() {
  for (const auto& [target, mark] : last_launches_) marks_.push_back(mark);
  last_launches_.clear();
  status_.Update(store_.AddMarks(marks_));
  marks_.clear();
  return status_;
}

}  // namespace tracezoom
