#ifndef TRACEZOOM_QUERY_ENGINE_QUERY_CONTEXT_H_
#define TRACEZOOM_QUERY_ENGINE_QUERY_CONTEXT_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>

#include "absl/strings/str_cat.h"
#include "index/base/parallel.h"
#include "index/storage/scratch_file.h"

namespace tracezoom {

// What one query may use, and how it learns that it is no longer wanted.
struct QueryContext {
  // Called often, and from many threads at once.
  std::function<bool()> is_abandoned = [] { return false; };
  int threads = AvailableCores();
  // For what grows with the trace, such as groups. The rest spills to the scratch folder.
  size_t memory_bytes = size_t{128} << 20;
  std::string scratch_folder = DefaultScratchFolder();
  // A query calls this before it builds anything large, with all the bytes that it will hold from
  // then until its answer has been sent. The call may wait in a queue. It fails if the query is
  // abandoned meanwhile, and with kOutOfRange if no request may have so much. A later call replaces
  // an earlier one, whose bytes are not counted while it waits, so the query must then hold little.
  // One thread at a time.
  std::function<absl::Status(size_t bytes)> reserve = [](size_t) { return absl::OkStatus(); };
  // Adds `bytes` to what is reserved, if that needs no waiting, and says whether it did.
  std::function<bool(size_t bytes)> reserve_more = [](size_t) { return false; };

  absl::Status CheckWanted() const {
    return is_abandoned() ? absl::CancelledError("the query was abandoned") : absl::OkStatus();
  }
};

// Part of a long answer.
struct Page {
  static constexpr uint64_t kMaxLimit = 100'000;

  uint64_t offset = 0;
  uint64_t limit = 100;

  bool Holds(uint64_t place) const { return place >= offset && place - offset < limit; }
  // How many of a list of `size` it holds.
  uint64_t RowsOf(uint64_t size) const {
    return size > offset ? std::min(size - offset, limit) : 0;
  }
  // Whether a list of `size` goes on after this page.
  bool IsFollowed(uint64_t size) const { return size > offset && size - offset > limit; }
};

inline absl::Status CheckAtMost(absl::string_view name, uint64_t value, uint64_t most) {
  if (value <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(name, " may be at most ", most, ", not ", value));
}

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ENGINE_QUERY_CONTEXT_H_
