#ifndef TRACEZOOM_INGEST_INPUT_UNICODE_H_
#define TRACEZOOM_INGEST_INPUT_UNICODE_H_

#include <bit>
#include <memory>
#include <optional>
#include <string>

#include "ingest/input/byte_stream.h"

namespace tracezoom {

constexpr bool IsSurrogate(char32_t unit) { return (unit & 0xfffff800) == 0xd800; }

// The code point that two UTF-16 units stand for, if they are a pair.
constexpr std::optional<char32_t> JoinSurrogates(char32_t high, char32_t low) {
  if ((high & 0xfc00) != 0xd800 || (low & 0xfc00) != 0xdc00) return std::nullopt;
  return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}

// Half a surrogate pair becomes one byte that is not valid, for a later check to find and count.
void AppendUtf8(char32_t code_point, std::string& out);

// The byte order of `head` if it is UTF-16, told by its mark or by a start in ASCII.
std::optional<std::endian> Utf16ByteOrder(absl::string_view head);

// `utf16`, which must outlive the result, as UTF-8.
std::unique_ptr<ByteSource> Utf16ToUtf8(ByteStream& utf16, std::endian order);

}  // namespace tracezoom

#endif  // TRACEZOOM_INGEST_INPUT_UNICODE_H_
