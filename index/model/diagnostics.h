#ifndef TRACEZOOM_INDEX_MODEL_DIAGNOSTICS_H_
#define TRACEZOOM_INDEX_MODEL_DIAGNOSTICS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace tracezoom {

// A kind of thing that a user should be told about an input. Define each as a constant beside the
// code that finds it, and list it in docs/inputs.md.
struct Finding {
  enum Severity {
    kWarning,  // Data was lost or guessed.
    kNote,     // Nothing was.
  };
  Severity severity;
  absl::string_view kind;     // In snake case. Scripts depend on it.
  absl::string_view message;  // What was found and what was done about it, as a sentence.
};

// Findings counted by kind. Not thread-safe.
class Diagnostics {
 public:
  struct Entry {
    Finding::Severity severity;
    std::string kind;
    std::string message;
    uint64_t count = 0;
    std::optional<uint64_t> first_offset;  // In the source's bytes, once they are decompressed.
  };

  // The message of the occurrence with the lowest offset is the one kept.
  void Add(const Finding& finding, std::optional<uint64_t> offset, uint64_t count = 1);
  void Merge(const Diagnostics& other);
  void Clear() { entries_.clear(); }

  // In order of kind.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_MODEL_DIAGNOSTICS_H_
