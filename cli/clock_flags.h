#ifndef TRACEZOOM_CLI_CLOCK_FLAGS_H_
#define TRACEZOOM_CLI_CLOCK_FLAGS_H_

#include "cli/command.h"
#include "query/engine/clocks.h"

namespace tracezoom {

inline void DeclareClockFlags(Arguments& arguments, ClockOptions& clocks) {
  arguments.AddParsed(
      "--clock_offset", "HOST=TIME",
      [&clocks](const std::string& text) { return clocks.AddOffset(text); },
      "Add this to a host's times, as in worker3=-1.5ms; may be repeated");
  arguments.Add(
      "--align", clocks.align,
      "Shift the hosts so that the slices of this name, such as a collective, end together");
}

}  // namespace tracezoom

#endif  // TRACEZOOM_CLI_CLOCK_FLAGS_H_
