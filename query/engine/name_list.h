#ifndef TRACEZOOM_QUERY_ENGINE_NAME_LIST_H_
#define TRACEZOOM_QUERY_ENGINE_NAME_LIST_H_

#include <cstdint>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "index/base/fingerprint.h"
#include "proto/api.pb.h"
#include "query/engine/allowance.h"
#include "query/engine/run.h"

namespace tracezoom {

// Lists each name of a viewport once, whichever labels and pieces it comes from. Past the allowance
// it only counts their bytes. Not thread-safe.
class NameList {
 public:
  NameList(api::Viewport& viewport, Allowance& allowance)
      : viewport_(viewport), allowance_(allowance) {}

  // The place of the label's name in the viewport's `names`.
  absl::StatusOr<uint32_t> PlaceOf(const Piece& piece, LabelId label) {
    if (&piece == piece_) {
      if (const auto known = by_label_.find(label); known != by_label_.end()) return known->second;
    }
    return Add(piece, label);
  }
  uint32_t PlaceOf(absl::string_view name);

 private:
  absl::StatusOr<uint32_t> Add(const Piece& piece, LabelId label);

  api::Viewport& viewport_;
  Allowance& allowance_;
  const Piece* piece_ = nullptr;
  std::optional<LabelReader> labels_;
  absl::flat_hash_map<LabelId, uint32_t> by_label_;  // Of that piece.
  absl::flat_hash_map<Fingerprint, uint32_t> by_name_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ENGINE_NAME_LIST_H_
