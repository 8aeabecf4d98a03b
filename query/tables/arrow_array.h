#ifndef TRACEZOOM_QUERY_TABLES_ARROW_ARRAY_H_
#define TRACEZOOM_QUERY_TABLES_ARROW_ARRAY_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "index/base/bytes.h"
#include "query/tables/arrow_messages.h"

namespace tracezoom::arrow {

template <typename Number>
void AppendNumber(Number number, ByteWriter& bytes) {
  bytes.Raw({reinterpret_cast<const char*>(&number), sizeof number});
}

// One column of a batch, in Arrow's layout. Its text must stay far below 2 GB.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(const TableField& field);

  // Gives about how many bytes that took.
  size_t Append(const Cell& cell);
  void Clear();

  const FieldNode& node() const { return node_; }
  void ListBuffers(std::vector<absl::string_view>& buffers) const;
  // The texts that its values are codes of, if its field is a dictionary.
  const ArrayBuilder* dictionary() const { return dictionary_.get(); }

 private:
  using Codes = absl::node_hash_map<std::string, int32_t>;

  size_t AppendCode(absl::string_view text);

  ColumnType type_;
  FieldNode node_{};
  ByteWriter validity_;
  ByteWriter values_;  // For text, its offsets or codes.
  ByteWriter text_;

  std::unique_ptr<ArrayBuilder> dictionary_;
  Codes codes_;
  // By a text's address, the entry that the last text there had. It spares most hashing.
  std::array<const Codes::value_type*, 251> recent_{};
};

}  // namespace tracezoom::arrow

#endif  // TRACEZOOM_QUERY_TABLES_ARROW_ARRAY_H_
