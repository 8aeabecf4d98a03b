#include "ingest/capture/live_run_writer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "index/model/limits.h"
#include "index/storage/folder.h"
#include "index/storage/storage.h"
#include "ingest/discovery.h"

namespace tracezoom {
namespace {

constexpr absl::string_view kPiecesFolder = "pieces";

WidePicos ToPicos(absl::Time time) { return WidePicos{absl::ToUnixNanos(time)} * kNanosecond; }

}  // namespace

absl::Status LiveRunWriter::Begin() {
  const std::lock_guard lock(mutex_);
  run_.set_is_recording(true);
  return Write();
}

Recording LiveRunWriter::NewRecording(const Address& host, absl::Time start) {
  const std::string id =
      absl::StrCat(session_.id, "_", absl::Dec(pieces_begun_++, absl::kZeroPad6));
  return {host.FileStem(), {JoinPath(session_.folder(), kPiecesFolder), id}, start};
}

absl::StatusOr<IndexedProfile> LiveRunWriter::Add(const Recording& piece, const std::string& path,
                                                  const std::stop_token& abandon) {
  absl::StatusOr<IndexedProfile> profile = Index(piece, path, abandon);
  if (!profile.ok()) {
    piece.session.RemoveIfEmpty();
    return profile;
  }
  TZ_ASSIGN_OR_RETURN(const std::string unused, List(piece, path, *profile));
  TZ_RETURN_IF_ERROR(RemovePiece(unused));
  return profile;
}

absl::Status LiveRunWriter::End() {
  const std::lock_guard lock(mutex_);
  if (run_.hosts().empty()) {
    Storage& storage = StorageFor(session_.root);
    // A piece that could not be read stays for the user to look at.
    storage.Remove(JoinPath(session_.folder(), kPiecesFolder)).IgnoreError();
    return storage.Remove(JoinPath(session_.folder(), kLiveRunName));
  }
  run_.set_is_recording(false);
  TZ_RETURN_IF_ERROR(Write());
  for (const auto& [name, host] : hosts_) TZ_RETURN_IF_ERROR(RemovePiece(host.dropped));
  return absl::OkStatus();
}

LiveRunWriter::HostState& LiveRunWriter::StateOf(const std::string& host) {
  const std::lock_guard lock(mutex_);
  return hosts_[host];
}

absl::StatusOr<IndexedProfile> LiveRunWriter::Index(const Recording& piece, const std::string& path,
                                                    const std::stop_token& abandon) {
  HostState& host = StateOf(piece.host);
  if (host.gives_dates) {
    absl::StatusOr<IndexedProfile> profile = store_.Index(path, {host.origin}, abandon);
    if (!profile.ok() || profile->has_date()) return profile;
    // Each piece of an old server counts from its own zero, so only our clock can place it.
    host.gives_dates = false;
    TZ_RETURN_IF_ERROR(store_.RemoveIndex(path));
  }
  return store_.Index(path, {host.origin, ToPicos(piece.start)}, abandon);
}

absl::StatusOr<std::string> LiveRunWriter::List(const Recording& piece, const std::string& path,
                                                const IndexedProfile& profile) {
  HostState& host = StateOf(piece.host);
  const std::lock_guard lock(mutex_);
  if (host.listed == nullptr) {
    host.origin = profile.origin;
    host.listed = run_.add_hosts();
    host.listed->set_name(piece.host);
    host.listed->set_origin_ps(DecimalTime(profile.origin, 1));
    if (run_.origin_ps().empty()) run_.set_origin_ps(host.listed->origin_ps());
  }
  for (const std::string& key : profile.track_keys) {
    // Past the limit, ids would spill into the next host's.
    if (host.track_keys.size() == kMaxTracks / 2) break;
    if (host.track_keys.insert(key).second) host.listed->add_track_keys(key);
  }
  auto& pieces = *host.listed->mutable_pieces();
  const WidePicos length = profile.has_own_end ? 0 : ToPicos(piece.end) - ToPicos(piece.start);
  stored::LivePiece& added = *pieces.Add();
  added.set_number(host.pieces++);
  added.set_path(path.substr(session_.folder().size() + 1));
  added.set_start_unix_ns(Narrow(profile.start / kNanosecond));
  added.set_end_unix_ns(Narrow(std::max(profile.end, profile.start + length) / kNanosecond));

  std::string unused;
  if (keep_ > 0 && std::cmp_greater(pieces.size(), keep_)) {
    unused = std::exchange(host.dropped, JoinPath(session_.folder(), pieces[0].path()));
    pieces.DeleteSubrange(0, 1);
  }
  TZ_RETURN_IF_ERROR(Write());
  return unused;
}

absl::Status LiveRunWriter::RemovePiece(const std::string& path) const {
  if (path.empty()) return absl::OkStatus();
  TZ_RETURN_IF_ERROR(store_.RemoveIndex(path));
  return RemoveFolder(ParentPath(path));
}

absl::Status LiveRunWriter::Write() const {
  return WriteFile(JoinPath(session_.folder(), kLiveRunName), run_.SerializeAsString());
}

}  // namespace tracezoom
