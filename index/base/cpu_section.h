#ifndef TRACEZOOM_INDEX_BASE_CPU_SECTION_H_
#define TRACEZOOM_INDEX_BASE_CPU_SECTION_H_

#include "absl/time/time.h"

namespace tracezoom {

// Says, while it lives, whether other threads can do the same kind of work as this one. Sections
// nest, and a thread that is in none is serial. It serves to measure the serial part of a job,
// which a machine with few cores cannot show, and does nothing until StartCounting().
class CpuSection {
 public:
  enum Kind { kSerial, kParallel };

  explicit CpuSection(Kind kind) : outer_(Enter(kind)) {}
  CpuSection(const CpuSection&) = delete;
  ~CpuSection() { Enter(outer_); }

  // Call it while no section is open.
  static void StartCounting();
  // The CPU time that all threads have spent in parallel sections since.
  static absl::Duration ParallelTime();

 private:
  // Gives the kind that the thread leaves.
  static Kind Enter(Kind kind);

  const Kind outer_;
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_BASE_CPU_SECTION_H_
