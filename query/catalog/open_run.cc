#include "query/catalog/open_run.h"

#include <functional>

#include "absl/strings/str_cat.h"
#include "index/base/text.h"

namespace tracezoom {
namespace {

// Gives a piece's index. kCancelled ends the opening.
using IndexGetter =
    std::function<absl::StatusOr<IndexedTrace>(const PieceSource&, const IndexOptions&)>;

absl::StatusOr<std::shared_ptr<const Run>> Assemble(const RunSource& source,
                                                    const OpenOptions& options,
                                                    const IndexGetter& get_index) {
  Run::Parts parts{.name = source.name,
                   .diagnostics = source.diagnostics,
                   .is_live = source.is_live,
                   .is_recording = source.is_recording,
                   .origin = source.origin};
  absl::Status first_failure;
  for (const HostSource& host_source : source.hosts) {
    Host host{.name = host_source.name};
    IndexOptions indexing = options.indexing;
    indexing.origin = host_source.origin;
    for (const PieceSource& piece : host_source.pieces) {
      const auto open = [&]() -> absl::StatusOr<std::shared_ptr<const Index>> {
        TZ_ASSIGN_OR_RETURN(IndexedTrace trace, get_index(piece, indexing));
        return Index::Open(std::move(trace.folder), std::move(trace.manifest), options.caches);
      };
      const absl::StatusOr<std::shared_ptr<const Index>> index = open();
      if (index.ok()) {
        indexing.origin = (*index)->origin();
        host.pieces.push_back({*index, piece.number, piece.start_unix_ns, piece.end_unix_ns});
      } else if (absl::IsCancelled(index.status())) {
        return index.status();
      } else if (!piece.is_guess || !absl::IsInvalidArgument(index.status())) {
        first_failure.Update(index.status());
        const std::string message =
            absl::StrCat("A file is left out: ", ToValidUtf8(index.status().message()));
        parts.diagnostics.Add({Finding::kWarning, kUnreadableFile, message}, std::nullopt);
      }
    }
    if (!host.pieces.empty()) parts.hosts.push_back(std::move(host));
  }
  if (!parts.hosts.empty()) return std::make_shared<const Run>(std::move(parts));
  TZ_RETURN_IF_ERROR(first_failure);
  return absl::NotFoundError(NoProfileMessage(source.path));
}

}  // namespace

double RunProgress::fraction() const {
  const std::lock_guard lock(mutex_);
  return done_ + (file_ ? file_->fraction() * file_share_ : 0);
}

void RunProgress::Cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  if (file_) file_->Cancel();
}

std::shared_ptr<Progress> RunProgress::NextFile(double share) {
  const std::lock_guard lock(mutex_);
  done_ += std::exchange(file_share_, share);
  file_ = std::make_shared<Progress>();
  if (cancelled_) file_->Cancel();
  return file_;
}

absl::StatusOr<std::shared_ptr<const Run>> OpenRun(const RunSource& source,
                                                   const OpenOptions& options,
                                                   RunProgress& progress) {
  const auto weight = [](const PieceSource& piece) { return static_cast<double>(piece.size + 1); };
  double total = 0;
  for (const HostSource& host : source.hosts) {
    for (const PieceSource& piece : host.pieces) total += weight(piece);
  }
  return Assemble(source, options, [&](const PieceSource& piece, const IndexOptions& indexing) {
    return EnsureIndex(piece.path, indexing, *progress.NextFile(weight(piece) / total));
  });
}

std::shared_ptr<const Run> OpenRunIfIndexed(const RunSource& source, const OpenOptions& options) {
  const auto find = [](const PieceSource& piece,
                       const IndexOptions& indexing) -> absl::StatusOr<IndexedTrace> {
    std::optional<IndexedTrace> found = FindIndex(piece.path, indexing).value_or(std::nullopt);
    if (!found) return absl::CancelledError();
    return *std::move(found);
  };
  return Assemble(source, options, find).value_or(nullptr);
}

}  // namespace tracezoom
