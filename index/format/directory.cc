#include "index/format/directory.h"

namespace tracezoom {
namespace {

void AppendBigEndian(std::string& key, uint64_t value, int bytes) {
  while (bytes-- > 0) key += static_cast<char>(value >> (8 * bytes));
}

}  // namespace

std::string BlockKey(uint64_t block) {
  std::string key = "b";
  AppendBigEndian(key, block, 5);
  return key;
}

std::string PageKey(const ListKey& list, uint64_t page) {
  std::string key = "d";
  AppendBigEndian(key, list.section, 1);
  AppendBigEndian(key, static_cast<uint32_t>(list.track), 3);
  AppendBigEndian(key, list.row, 4);
  AppendBigEndian(key, list.tier, 1);
  AppendBigEndian(key, page, 4);
  return key;
}

}  // namespace tracezoom
