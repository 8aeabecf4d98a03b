// The metadata of Arrow's IPC messages, as its Schema.fbs and Message.fbs define them. Arrow's own
// library is not in Debian 12.

#ifndef TRACEZOOM_QUERY_TABLES_ARROW_MESSAGES_H_
#define TRACEZOOM_QUERY_TABLES_ARROW_MESSAGES_H_

#include "query/tables/table.h"

namespace tracezoom::arrow {

struct FieldNode {
  int64_t length;
  int64_t null_count;
};

// Where some bytes lie in a message's body.
struct Buffer {
  int64_t offset;
  int64_t length;
};

struct RecordBatch {
  int64_t length = 0;
  std::vector<FieldNode> nodes;
  std::vector<Buffer> buffers;
  int64_t body_length = 0;
  std::vector<std::pair<std::string, std::string>> custom_metadata;
};

// Each gives a FlatBuffer of the type Message.
std::string SchemaMessage(const std::vector<TableField>& fields);
std::string RecordBatchMessage(const RecordBatch& batch);
// `values` replace the dictionary of the field at `place`.
std::string DictionaryBatchMessage(size_t place, const RecordBatch& values);

}  // namespace tracezoom::arrow

#endif  // TRACEZOOM_QUERY_TABLES_ARROW_MESSAGES_H_
