// Times are exact counts of picoseconds.

#ifndef TRACEZOOM_INDEX_MODEL_TIME_H_
#define TRACEZOOM_INDEX_MODEL_TIME_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace tracezoom {

// A duration, or a time from an origin. Spans 106 days.
using Picos = int64_t;

// A time as an input gives it, which may count from 1970.
__extension__ using WidePicos = __int128;

inline constexpr Picos kNanosecond = 1000;
inline constexpr Picos kMicrosecond = 1000 * kNanosecond;
inline constexpr Picos kMillisecond = 1000 * kMicrosecond;
inline constexpr Picos kSecond = 1000 * kMillisecond;
inline constexpr Picos kDay = 86400 * kSecond;
inline constexpr Picos kMaxPicos = std::numeric_limits<Picos>::max();

// Input times are held to this magnitude, about a billion years.
inline constexpr WidePicos kMaxWidePicos = (WidePicos{1} << 95) - 1;

// The nearest value that fits.
constexpr Picos Narrow(WidePicos time) {
  if (time > kMaxPicos) return kMaxPicos;
  return time < -kMaxPicos ? -kMaxPicos : static_cast<Picos>(time);
}

// Reads a decimal number of `unit`s, such as "-12.5" or "1.7e15", without passing through a double.
// Rounds to the picosecond, and saturates at kMaxWidePicos. `unit` is a power of ten.
std::optional<WidePicos> ParseDecimalTime(absl::string_view number, Picos unit);

// Reads a number with one of the units ps, ns, us, ms, s, min or h. A bare number is nanoseconds.
std::optional<Picos> ParseTimeWithUnit(absl::string_view text);

// Writes `time` as an exact decimal number of `unit`s, with no trailing zeros, and gives the end.
// `unit` is a power of ten.
inline constexpr size_t kMaxDecimalTimeChars = 48;
char* WriteDecimalTime(WidePicos time, Picos unit, char* out);
std::string DecimalTime(WidePicos time, Picos unit);

// For people: about four digits and a unit, as in "1.25 ms".
std::string ReadableTime(WidePicos time);

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_MODEL_TIME_H_
