#ifndef TRACEZOOM_INDEX_WRITE_ROW_SET_H_
#define TRACEZOOM_INDEX_WRITE_ROW_SET_H_

#include <bit>
#include <cstdint>
#include <vector>

namespace tracezoom {

// Which of a track's rows are taken.
class RowSet {
 public:
  void Take(uint32_t row) {
    const size_t word = row / 64;
    if (word >= taken_.size()) {
      taken_.resize(word + 1);
      full_.resize(word / 64 + 1);
    }
    taken_[word] |= Bit(row);
    if (~taken_[word] == 0) full_[word / 64] |= Bit(word);
  }

  void Release(uint32_t row) {
    taken_[row / 64] &= ~Bit(row);
    full_[row / 64 / 64] &= ~Bit(row / 64);
  }

  uint32_t FirstFreeFrom(uint32_t row) const {
    if (const uint64_t free = ClearFrom(taken_, row); free != 0)
      return row + std::countr_zero(free);
    size_t word = row / 64 + 1;
    while (ClearFrom(full_, word) == 0) word = (word / 64 + 1) * 64;
    word += std::countr_zero(ClearFrom(full_, word));
    return word * 64 + std::countr_zero(ClearFrom(taken_, word * 64));
  }

 private:
  static uint64_t Bit(size_t number) { return uint64_t{1} << (number % 64); }
  // The clear bits from `number` to the end of its word, as set bits from 0.
  static uint64_t ClearFrom(const std::vector<uint64_t>& bits, size_t number) {
    return ~(number / 64 < bits.size() ? bits[number / 64] : 0) >> (number % 64);
  }

  std::vector<uint64_t> taken_;  // A bit a row.
  std::vector<uint64_t> full_;   // A bit a word of `taken_`.
};

}  // namespace tracezoom

#endif  // TRACEZOOM_INDEX_WRITE_ROW_SET_H_
