#include "query/engine/name_list.h"

namespace tracezoom {
namespace {

// A name's string in the message, and its entries in both maps.
constexpr size_t kBytesBesideName = 128;

}  // namespace

absl::StatusOr<uint32_t> NameList::Add(const Piece& piece, LabelId label) {
  if (&piece != piece_ || by_label_.size() == kMaxRememberedNames) {
    piece_ = &piece;
    labels_.emplace(*piece.index);
    by_label_.clear();
  }
  TZ_ASSIGN_OR_RETURN(const LabelText text, labels_->Read(label));
  return by_label_[label] = PlaceOf(text.name);
}

uint32_t NameList::PlaceOf(absl::string_view name) {
  const Fingerprint key = Fingerprint::Of({name});
  if (const auto known = by_name_.find(key); known != by_name_.end()) return known->second;
  const auto place = static_cast<uint32_t>(viewport_.names_size());
  const bool is_held = allowance_.Take(name.size() + kBytesBesideName);
  if (is_held) viewport_.add_names(name.data(), name.size());
  if (is_held || by_name_.size() < kMaxRememberedNames) by_name_[key] = place;
  return place;
}

}  // namespace tracezoom
