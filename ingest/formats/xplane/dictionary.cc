#include "ingest/formats/xplane/dictionary.h"

#include "absl/strings/str_cat.h"
#include "ingest/formats/wire/findings.h"

namespace tracezoom {
namespace {

std::string Mend(absl::string_view text, Dictionary::Entry& entry) {
  if (IsValidUtf8(text)) return std::string(text);
  entry.flaw = &kInvalidText;
  return ToValidUtf8(text);
}

}  // namespace

absl::string_view Dictionary::Keep(std::string text) {
  memory_bytes_ += sizeof(std::string) + text.size();
  return kept_.emplace_back(std::move(text));
}

void Dictionary::Clear() {
  stats_ = {};
  events_ = {};
  kept_.clear();
  memory_bytes_ = 0;
}

void Dictionary::ReleaseLargeTypes() {
  if (std::exchange(new_large_bytes_, 0) > 0) plane_.large_types.ReleaseMemory();
}

WireReader Dictionary::Fetch(const MetadataTable& table, uint64_t id, ByteWriter& buffer) {
  const absl::StatusOr<std::optional<absl::string_view>> found = table.Find(id, buffer);
  status_.Update(found.status());
  if (found.ok() && found->has_value()) return WireReader(**found);
  WireReader missing("");
  missing.Fail();
  return missing;
}

Dictionary::StatName& Dictionary::LoadStat(uint64_t id) {
  StatName& stat = stats_.Add(id);
  WireReader fields = Fetch(plane_.stat_metadata, id, stat_buffer_);
  while (!fields.done()) {
    if (const WireTag tag = fields.Varint(); tag == XStatMetadata::kName) {
      stat.name = Mend(fields.String(), stat);
    } else {
      fields.Skip(tag);
    }
  }
  if (!fields.ok()) {
    stat.flaw = &kMissingMetadata;
    if (stat.name.empty()) stat.name = absl::StrCat("stat ", id);
  }
  stat.role = RoleOfStat(stat.name);
  memory_bytes_ += 2 * sizeof stat + stat.name.size();
  return stat;
}

Dictionary::EventType& Dictionary::LoadEvent(uint64_t id) {
  EventType& type = events_.Add(id);
  if (std::optional<LargeTypes::Type> large = plane_.large_types.Find(id)) {
    UseLargeType(*std::move(large), type);
  } else {
    DecodeEvent(id, type);
  }
  if (type.name.size() + type.args.size() >= LargeTypes::kLeastBytes) {
    auto large = plane_.large_types.Add(id, {*type.label, type.role_stats, type.flaw});
    status_.Update(large.status());
    if (large.ok()) UseLargeType(*std::move(large), type);
    event_buffer_ = ByteWriter();
    args_ = ArgsWriter();
  }
  memory_bytes_ += 2 * sizeof type + type.name.size() + type.args.size() +
                   type.role_stats.capacity() * sizeof type.role_stats[0];
  return type;
}

void Dictionary::UseLargeType(LargeTypes::Type large, EventType& type) {
  new_large_bytes_ += large.label.name.size() + large.label.args.size();
  type.label = large.label;
  type.role_stats = std::move(large.role_stats);
  type.flaw = large.flaw;
  std::string().swap(type.name);
  std::string().swap(type.args);
}

void Dictionary::DecodeEvent(uint64_t id, EventType& type) {
  std::string display_name;
  WireReader fields = Fetch(plane_.event_metadata, id, event_buffer_);
  while (!fields.done()) {
    const WireTag tag = fields.Varint();
    if (tag == XEventMetadata::kName) {
      type.name = Mend(fields.String(), type);
    } else if (tag == XEventMetadata::kDisplayName) {
      display_name = Mend(fields.String(), type);
    } else if (tag == XEventMetadata::kStat) {
      if (!AddTypeStat(fields.String(), type)) type.flaw = &kMissingMetadata;
    } else {
      fields.Skip(tag);
    }
  }
  if (!fields.ok()) {
    type.flaw = &kMissingMetadata;
    if (type.name.empty()) type.name = absl::StrCat("event ", id);
  }
  if (!display_name.empty()) {
    args_.AddString(args_.Intern("long_name"), type.name);
    type.name = std::move(display_name);
  }

  RoleStats roles;
  for (const auto& [role, stat] : type.role_stats) roles.Set(role, stat);
  type.args = args_.TakeSingleList();
  type.label.emplace(type.name, roles.Text(StatRole::kHloCategory), type.args);
}

bool Dictionary::AddTypeStat(absl::string_view bytes, EventType& type) {
  XStat stat;
  if (!stat.Parse(bytes)) return false;
  const auto use = [&](uint64_t id) -> const StatName& {
    const StatName& used = Stat(id);
    if (used.flaw != nullptr) type.flaw = used.flaw;
    return used;
  };
  const StatName& key = use(stat.metadata_id);
  if (stat.type == XStat::kRef) stat.text = use(stat.number).name;
  std::string text;
  if (stat.type == XStat::kString) {
    text = Mend(stat.text, type);
    stat.text = key.role == StatRole::kNone ? absl::string_view(text) : Keep(std::move(text));
  }
  AddStatValue(stat, args_.Intern(key.name), args_);
  if (stat.type == XStat::kBytes) stat.text = {};  // It lies in the buffer, and suits no role.
  if (key.role != StatRole::kNone) type.role_stats.emplace_back(key.role, stat);
  return true;
}

std::optional<double> NumericValue(const XStat& stat) {
  if (stat.type == XStat::kDouble) return std::bit_cast<double>(stat.number);
  if (stat.type == XStat::kUint) return static_cast<double>(stat.number);
  if (stat.type == XStat::kInt) return static_cast<double>(static_cast<int64_t>(stat.number));
  return std::nullopt;
}

}  // namespace tracezoom
