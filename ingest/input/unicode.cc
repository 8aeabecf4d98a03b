#include "ingest/input/unicode.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tracezoom {
namespace {

char32_t UnitAt(absl::string_view bytes, size_t place, std::endian order) {
  const auto first = static_cast<uint8_t>(bytes[place]);
  const auto second = static_cast<uint8_t>(bytes[place + 1]);
  return order == std::endian::big ? first << 8 | second : second << 8 | first;
}

class Utf16Source : public ByteSource {
 public:
  Utf16Source(ByteStream& utf16, std::endian order) : utf16_(utf16), order_(order) {}

  absl::StatusOr<absl::string_view> NextBlock() override {
    constexpr size_t kPairBytes = 4;
    TZ_ASSIGN_OR_RETURN(const absl::string_view in, utf16_.Peek(kPairBytes));
    block_.clear();
    // A unit waits for the next block unless its partner, should it have one, is in sight.
    const size_t needed = in.size() < kPairBytes ? 2 : kPairBytes;
    size_t place = 0;
    for (; place + needed <= in.size(); place += 2) {
      const char32_t unit = UnitAt(in, place, order_);
      const auto pair =
          needed == kPairBytes ? JoinSurrogates(unit, UnitAt(in, place + 2, order_)) : std::nullopt;
      if (pair) place += 2;
      AppendUtf8(pair.value_or(unit), block_);
    }
    utf16_.Skip(place);
    return block_;
  }

 private:
  ByteStream& utf16_;
  std::endian order_;
  std::string block_;
};

}  // namespace

void AppendUtf8(char32_t code_point, std::string& out) {
  if (code_point < 0x80 || IsSurrogate(code_point)) {
    out += static_cast<char>(std::min<char32_t>(code_point, 0xff));
    return;
  }
  int following = code_point < 0x800 ? 1 : (code_point < 0x10000 ? 2 : 3);
  out += static_cast<char>(0xff80 >> following | code_point >> (6 * following));
  while (following-- > 0) out += static_cast<char>(0x80 | (code_point >> (6 * following) & 0x3f));
}

std::optional<std::endian> Utf16ByteOrder(absl::string_view head) {
  if (head.size() < 4) return std::nullopt;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const auto is_text = [&](size_t place) {
      const char32_t unit = UnitAt(head, place, order);
      return unit < 0x80 && (absl::ascii_isgraph(unit) || absl::ascii_isspace(unit));
    };
    if ((UnitAt(head, 0, order) == 0xfeff || is_text(0)) && is_text(2)) return order;
  }
  return std::nullopt;
}

std::unique_ptr<ByteSource> Utf16ToUtf8(ByteStream& utf16, std::endian order) {
  return std::make_unique<Utf16Source>(utf16, order);
}

}  // namespace tracezoom
