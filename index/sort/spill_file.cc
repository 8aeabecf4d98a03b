#include "index/sort/spill_file.h"

#include <bit>
#include <cstring>

#include "index/base/dispatch.h"

// A block is the size of the rest (one word), its last record as it is, a byte a word that gives
// the word's length, and the words' bytes.

namespace tracezoom {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr size_t kWord = sizeof(uint64_t);
// Writing a block at a time costs the kernel three times as much.
constexpr size_t kWriteBytes = size_t{128} << 10;

uint64_t Load(const void* from) {
  uint64_t word;
  std::memcpy(&word, from, kWord);
  return word;
}

void Store(void* to, uint64_t word) { std::memcpy(to, &word, kWord); }

// Writes the changes of `words` words, each against the one `stride` before it, and gives the end.
TZ_FOR_EACH_PROCESSOR char* Encode(const char* in, size_t words, size_t stride, char* lengths) {
  char* out = lengths + words;
  for (size_t i = 0; i < words; ++i) {
    const uint64_t before = i < stride ? 0 : Load(in + (i - stride) * kWord);
    const uint64_t change = ZigZag(static_cast<int64_t>(Load(in + i * kWord) - before));
    // Written so that it compiles to no branch: whether a word has changed cannot be predicted.
    const unsigned length = (71 - std::countl_zero(change | 1)) / 8 - (change == 0 ? 1 : 0);
    lengths[i] = static_cast<char>(length);
    Store(out, change);
    out += length;
  }
  return out;
}

void Decode(const char* lengths, size_t words, size_t stride, char* out) {
  static constexpr uint64_t kMasks[] = {0,           ~0ULL >> 56, ~0ULL >> 48, ~0ULL >> 40, ~0U,
                                        ~0ULL >> 24, ~0ULL >> 16, ~0ULL >> 8,  ~0ULL};
  const char* in = lengths + words;
  for (size_t i = 0; i < words; ++i) {
    const auto length = static_cast<uint8_t>(lengths[i]);
    const uint64_t before = i < stride ? 0 : Load(out + (i - stride) * kWord);
    Store(out + i * kWord, before + UnZigZag(Load(in) & kMasks[length]));
    in += length;
  }
}

}  // namespace

absl::Status SpillFile::Append(const void* records, size_t count) {
  if (!file_) {
    TZ_ASSIGN_OR_RETURN(file_, ScratchFile::Create(folder_));
  }
  const size_t words = count * words_per_record_;
  const size_t record_bytes = words_per_record_ * kWord;
  const char* const in = static_cast<const char*>(records);
  char* const block = unwritten_.Room(2 * kWord + record_bytes + words * (kWord + 1));
  if (count > 0) std::memcpy(block + kWord, in + (count - 1) * record_bytes, record_bytes);
  const char* const end = Encode(in, words, words_per_record_, block + kWord + record_bytes);
  Store(block, end - block - kWord);
  unwritten_.Advance(end - block);
  return unwritten_.size() < kWriteBytes ? absl::OkStatus() : Flush();
}

absl::Status SpillFile::Flush() {
  if (unwritten_.empty()) return absl::OkStatus();
  const absl::Status status = file_->Append(unwritten_.view()).status();
  unwritten_.Clear();
  return status;
}

absl::Status SpillFile::Read(uint64_t& offset, void* records, size_t count) {
  TZ_RETURN_IF_ERROR(Flush());
  char header[kWord];
  TZ_RETURN_IF_ERROR(file_->ReadAt(offset, kWord, header));
  const uint64_t size = Load(header);
  thread_local ByteWriter buffer;
  char* const block = buffer.Room(size + kWord);
  TZ_RETURN_IF_ERROR(file_->ReadAt(offset + kWord, size, block));
  offset += kWord + size;
  Decode(block + words_per_record_ * kWord, count * words_per_record_, words_per_record_,
         static_cast<char*>(records));
  return absl::OkStatus();
}

absl::Status SpillFile::ReadLast(uint64_t& offset, void* record) {
  TZ_RETURN_IF_ERROR(Flush());
  std::string head((1 + words_per_record_) * kWord, '\0');
  TZ_RETURN_IF_ERROR(file_->ReadAt(offset, head.size(), head.data()));
  offset += kWord + Load(head.data());
  head.copy(static_cast<char*>(record), head.size() - kWord, kWord);
  return absl::OkStatus();
}

}  // namespace tracezoom
