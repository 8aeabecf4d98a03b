#include "query/service/service.h"

#include "absl/container/flat_hash_set.h"
#include "proto/service.pb.h"

namespace tracezoom {
namespace {

// What a reply's functions refer to.
struct CallState {
  Call call;
  QueryContext context;
};

// A tree has no pages. It says how many frames it has, listed or not.
bool LeavesFramesOut(const Reply& reply) {
  const auto* tree = dynamic_cast<const api::Tree*>(reply.message.get());
  return tree != nullptr &&
         tree->frame_count() > tree->frames_size() + (reply.end_row - reply.next_row);
}

}  // namespace

absl::StatusOr<Reply> Service::Answer(Call call) const {
  if (!Answers(*call.method)) {
    return absl::UnimplementedError(absl::StrCat(call.method->path, " is not about a run"));
  }
  if (call.method->function == nullptr) return Reply::Of<api::Runs>(ListRuns());
  if (call.encoding == Encoding::kCsv && !call.method->has_table()) {
    return absl::InvalidArgumentError("the answer has no table to give as CSV");
  }
  const RequestField* limit = call.method->FindField("limit");
  const bool must_be_whole =
      call.encoding == Encoding::kCsv && limit != nullptr && limit->Texts(*call.request).empty();
  if (must_be_whole) TZ_RETURN_IF_ERROR(limit->Set("all", *call.request));
  TZ_RETURN_IF_ERROR(call.Complete());

  const auto state =
      std::make_shared<const CallState>(CallState{call, NewContext(call.is_abandoned)});
  Backend& backend = BackendOf(call.run_choices().front()->run());
  TZ_ASSIGN_OR_RETURN(Reply reply, backend.Answer(state->call, state->context));
  reply.dependencies.push_back(state);
  if (const auto next = reply.next_page(); next && must_be_whole) {
    return absl::OutOfRangeError(absl::StrCat(
        "the table goes on past the greatest limit, ", limit->Texts(*call.request).front(),
        ", and CSV cannot say so. Ask for less, or take it in pages with limit and ", next->first,
        "."));
  }
  if (must_be_whole && LeavesFramesOut(reply)) {
    return absl::OutOfRangeError(absl::StrCat(
        "the table has more rows than the greatest limit, ", limit->Texts(*call.request).front(),
        ", and CSV cannot say so. Ask for less, or give a limit."));
  }
  return reply;
}

QueryContext Service::NewContext(const std::function<bool()>& is_abandoned) const {
  QueryContext context{.is_abandoned = is_abandoned, .threads = options_.threads};
  if (!options_.budget) return context;
  // A few queries that spill can then run side by side.
  context.memory_bytes = options_.budget->capacity_bytes() / 4;
  const auto reservation = std::make_shared<MemoryBudget::Reservation>(*options_.budget);
  context.reserve = [=](size_t bytes) { return reservation->Resize(bytes, is_abandoned); };
  context.reserve_more = [=](size_t bytes) { return reservation->TryGrow(bytes); };
  return context;
}

api::Runs Service::ListRuns() const {
  api::Runs all = options_.backends.front()->ListRuns();
  absl::flat_hash_set<std::string> names;
  for (const api::RunEntry& run : all.runs()) names.insert(run.name());
  for (const std::shared_ptr<Backend>& backend : std::span(options_.backends).subspan(1)) {
    const api::Runs more = backend->ListRuns();
    for (const api::RunEntry& run : more.runs()) {
      if (names.insert(run.name()).second) *all.add_runs() = run;
    }
    if (!more.runs().empty()) all.clear_message();
    if (more.has_master()) *all.mutable_master() = more.master();
    all.set_revision(all.revision() + more.revision());
  }
  return all;
}

// If none has the run, the first says so.
Backend& Service::BackendOf(const std::string& run) const {
  if (options_.backends.size() > 1) {
    for (const std::shared_ptr<Backend>& backend : options_.backends) {
      if (!absl::IsNotFound(backend->FindRun(run))) return *backend;
    }
  }
  return *options_.backends.front();
}

}  // namespace tracezoom
