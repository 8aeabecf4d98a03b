#include "index/sort/spill_file.h"

#include <bit>
#include <cstring>

// A block is its size (one word), a nibble a word that gives its length, and the words' bytes.

namespace tracezoom {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr size_t kWord = sizeof(uint64_t);

uint64_t Load(const void* from) {
  uint64_t word;
  std::memcpy(&word, from, kWord);
  return word;
}

void Store(void* to, uint64_t word) { std::memcpy(to, &word, kWord); }

}  // namespace

absl::Status SpillFile::Append(const void* records, size_t count) {
  if (!file_) {
    TZ_ASSIGN_OR_RETURN(file_, ScratchFile::Create(folder_));
  }
  const auto* const in = static_cast<const char*>(records);
  const size_t stride = words_per_record_;
  const size_t words = count * stride;
  char* const block = buffer_.Room(2 * kWord + words * (kWord + 1));
  auto* const lengths = reinterpret_cast<uint8_t*>(block + kWord);
  char* out = block + kWord + (words + 1) / 2;
  unsigned pair = 0;
  for (size_t i = 0; i < words; ++i) {
    const uint64_t before = i < stride ? 0 : Load(in + (i - stride) * kWord);
    const uint64_t change = ZigZag(static_cast<int64_t>(Load(in + i * kWord) - before));
    const unsigned length = (std::bit_width(change) + 7) / 8;
    pair = i % 2 == 0 ? length : pair | length << 4;
    lengths[i / 2] = pair;
    Store(out, change);
    out += length;
  }
  Store(block, out - block - kWord);
  return file_->Append({block, static_cast<size_t>(out - block)}).status();
}

absl::Status SpillFile::Read(uint64_t& offset, void* records, size_t count) {
  char header[kWord];
  TZ_RETURN_IF_ERROR(file_->ReadAt(offset, kWord, header));
  const uint64_t size = Load(header);
  char* const block = buffer_.Room(size + kWord);
  TZ_RETURN_IF_ERROR(file_->ReadAt(offset + kWord, size, block));
  offset += kWord + size;

  static constexpr uint64_t kMasks[] = {0,           ~0ULL >> 56, ~0ULL >> 48, ~0ULL >> 40, ~0U,
                                        ~0ULL >> 24, ~0ULL >> 16, ~0ULL >> 8,  ~0ULL};
  auto* const out = static_cast<char*>(records);
  const size_t stride = words_per_record_;
  const size_t words = count * stride;
  const char* in = block + (words + 1) / 2;
  for (size_t i = 0; i < words; ++i) {
    const unsigned length = (static_cast<uint8_t>(block[i / 2]) >> (i % 2 * 4)) & 15;
    const uint64_t before = i < stride ? 0 : Load(out + (i - stride) * kWord);
    Store(out + i * kWord, before + UnZigZag(Load(in) & kMasks[length]));
    in += length;
  }
  return absl::OkStatus();
}

}  // namespace tracezoom
