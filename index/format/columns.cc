#include "index/format/columns.h"

#include <algorithm>

// A column is its first value, which is usually far from its guess, and then the others: a byte
// that gives their form, and one plane for each byte of their width, the lowest first. Planes
// decode without a branch, and zstd does as well on them as on varints.

namespace tracezoom::columns_internal {
namespace {

constexpr unsigned kWidthMask = 0x0f;
constexpr unsigned kScaleShift = 4;  // Two bits: how often the values were divided by 1000.
constexpr unsigned kNegated = 0x40;
constexpr unsigned kZigZagged = 0x80;

// Most clocks tick in nanoseconds or microseconds, so most times end in three or six zeros.
bool DivideByThousand(std::span<int64_t> values) {
  if (!std::ranges::all_of(values, [](int64_t value) { return value % 1000 == 0; })) return false;
  for (int64_t& value : values) value /= 1000;
  return true;
}

}  // namespace

void WriteColumn(std::span<int64_t> values, ByteWriter& out) {
  out.Signed(values.front());
  values = values.subspan(1);
  if (values.empty()) return;

  const auto [min, max] = std::ranges::minmax(values);
  if (min == 0 && max == 0) return out.Byte(0);
  unsigned scale = 0;
  while (scale < 3 && DivideByThousand(values)) ++scale;
  unsigned form = scale << kScaleShift;
  if (min < 0) form |= max > 0 ? kZigZagged : kNegated;

  uint64_t all_bits = 0;
  for (int64_t& value : values) {
    auto bits = static_cast<uint64_t>(value);
    if (min < 0) bits = max > 0 ? ZigZag(value) : -bits;
    value = static_cast<int64_t>(bits);
    all_bits |= bits;
  }
  const unsigned width = (std::bit_width(all_bits) + 7) / 8;
  out.Byte(form | width);
  for (unsigned shift = 0; shift < 8 * width; shift += 8) {
    char* plane = out.Room(values.size());
    for (const int64_t value : values) *plane++ = static_cast<char>(value >> shift);
    out.Advance(values.size());
  }
}

void ReadColumn(ByteReader& in, std::span<int64_t> values) {
  values.front() = in.Signed();
  values = values.subspan(1);
  if (values.empty()) return;

  const unsigned form = in.Byte();
  const unsigned width = form & kWidthMask;
  if (width > 8) in.Fail();
  const auto* plane = reinterpret_cast<const uint8_t*>(in.Raw(width * values.size()).data());
  std::ranges::fill(values, 0);
  if (!in.ok()) return;
  for (unsigned shift = 0; shift < 8 * width; shift += 8) {
    for (int64_t& value : values) value |= static_cast<int64_t>(uint64_t{*plane++} << shift);
  }
  if (form == width) return;

  constexpr uint64_t kScales[] = {1, 1'000, 1'000'000, 1'000'000'000};
  uint64_t factor = kScales[(form >> kScaleShift) & 3];
  if ((form & kNegated) != 0) factor = -factor;
  for (int64_t& value : values) {
    if ((form & kZigZagged) != 0) value = UnZigZag(value);
    value = static_cast<int64_t>(value * factor);
  }
}

}  // namespace tracezoom::columns_internal
