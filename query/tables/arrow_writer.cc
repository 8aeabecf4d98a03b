#include "query/tables/arrow_writer.h"

#include <utility>

#include "absl/synchronization/mutex.h"
#include "index/base/text.h"
#include "query/tables/arrow_messages.h"

namespace tracezoom {
namespace {

// A cell is far below 2 GB, so the 32-bit offsets of text suffice.
constexpr size_t kArrowBatchBytes = size_t{1} << 20;
constexpr size_t kArrowAlignment = 8;
constexpr int32_t kContinuationMark = -1;

template <typename Number>
void AppendNumber(Number number, ByteWriter& bytes) {
  bytes.Raw({reinterpret_cast<const char*>(&number), sizeof number});
}

size_t Padded(size_t size) { return (size + kArrowAlignment - 1) & ~(kArrowAlignment - 1); }

void AppendPadded(absl::string_view content, ByteWriter& bytes) {
  constexpr char kZeros[kArrowAlignment] = {};
  bytes.Raw(content);
  bytes.Raw({kZeros, Padded(content.size()) - content.size()});
}

// `bits` holds `place` bits so far.
void AppendBit(size_t place, bool bit, ByteWriter& bits) {
  if (place % 8 == 0) bits.Byte(0);
  if (bit) reinterpret_cast<uint8_t*>(bits.Room(0))[-1] |= 1 << place % 8;
}

template <typename Value>
Value ValueOrZero(const Cell& cell) {
  const Value* value = std::get_if<Value>(&cell);
  return value != nullptr ? *value : Value();
}

// One column of a batch.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(ColumnType type) : type_(type) { Clear(); }

  // Gives about how many bytes that took.
  size_t Append(const Cell& cell) {
    const bool is_null = std::holds_alternative<std::monostate>(cell);
    const size_t place = node_.length++;
    node_.null_count += is_null ? 1 : 0;
    AppendBit(place, !is_null, validity_);
    if (type_ == ColumnType::kString) {
      const auto text = ValueOrZero<absl::string_view>(cell);
      text_.Raw(text);
      AppendNumber(static_cast<int32_t>(text_.size()), values_);
      return sizeof(int32_t) + text.size();
    }
    if (type_ == ColumnType::kInt64) AppendNumber(ValueOrZero<int64_t>(cell), values_);
    if (type_ == ColumnType::kDouble) AppendNumber(ValueOrZero<double>(cell), values_);
    if (type_ == ColumnType::kBool) AppendBit(place, ValueOrZero<bool>(cell), values_);
    return sizeof(int64_t);
  }

  const arrow::FieldNode& node() const { return node_; }

  void ListBuffers(std::vector<absl::string_view>& buffers) const {
    buffers.push_back(node_.null_count > 0 ? validity_.view() : absl::string_view());
    buffers.push_back(values_.view());
    if (type_ == ColumnType::kString) buffers.push_back(text_.view());
  }

  void Clear() {
    node_ = {};
    for (ByteWriter* buffer : {&validity_, &values_, &text_}) buffer->Clear();
    if (type_ == ColumnType::kString) AppendNumber(int32_t{0}, values_);
  }

 private:
  ColumnType type_;
  arrow::FieldNode node_{};
  ByteWriter validity_;
  ByteWriter values_;  // For text, its offsets.
  ByteWriter text_;
};

// Each message is written without its own continuation mark, and with that of the next. So a stream
// that is cut between two does not look whole, and batches may follow one another in any order.
class ArrowMessageWriter {
 public:
  ArrowMessageWriter(const std::vector<TableField>& fields, const Output& output)
      : fields_(fields), output_(output) {
    for (const TableField& field : fields) arrays_.emplace_back(field.type);
  }

  absl::Status BeginStream() {
    AppendNumber(kContinuationMark, unsent_);
    AppendMessage(arrow::SchemaMessage(fields_), {});
    return Send();
  }

  absl::Status WriteRows(RowShare rows) {
    TZ_RETURN_IF_ERROR(rows([&](std::span<const Cell> cells) {
      for (size_t i = 0; i < arrays_.size(); ++i) batch_bytes_ += arrays_[i].Append(cells[i]);
      return batch_bytes_ < kArrowBatchBytes ? absl::OkStatus() : SendBatch({});
    }));
    return batch_bytes_ > 0 ? SendBatch({}) : absl::OkStatus();
  }

  absl::Status EndStream() {
    AppendNumber(int32_t{0}, unsent_);
    return Send();
  }

  absl::Status AbortStream(absl::string_view reason) {
    return SendBatch({.custom_metadata = {{"tracezoom.error", ToValidUtf8(reason)}}});
  }

 private:
  absl::Status SendBatch(arrow::RecordBatch batch) {
    std::vector<absl::string_view> body;
    for (const ArrayBuilder& array : arrays_) {
      batch.length = array.node().length;
      batch.nodes.push_back(array.node());
      array.ListBuffers(body);
    }
    for (const absl::string_view buffer : body) {
      batch.buffers.push_back({batch.body_length, std::ssize(buffer)});
      batch.body_length += static_cast<int64_t>(Padded(buffer.size()));
    }
    AppendMessage(arrow::RecordBatchMessage(batch), body);
    for (ArrayBuilder& array : arrays_) array.Clear();
    batch_bytes_ = 0;
    return Send();
  }

  void AppendMessage(const std::string& metadata, const std::vector<absl::string_view>& body) {
    AppendNumber(static_cast<int32_t>(Padded(metadata.size())), unsent_);
    AppendPadded(metadata, unsent_);
    for (const absl::string_view buffer : body) AppendPadded(buffer, unsent_);
    AppendNumber(kContinuationMark, unsent_);
  }

  absl::Status Send() {
    absl::Status status = output_(unsent_.view());
    unsent_.Clear();
    return status;
  }

  const std::vector<TableField>& fields_;
  const Output& output_;
  std::vector<ArrayBuilder> arrays_;
  size_t batch_bytes_ = 0;
  ByteWriter unsent_;
};

}  // namespace

absl::Status WriteArrow(const Table& table, const Output& output) {
  absl::Mutex mutex;
  absl::Status written;
  const Output in_turn = [&](absl::string_view bytes) {
    const absl::MutexLock lock(&mutex);
    if (written.ok()) written = output(bytes);
    return written;
  };
  ArrowMessageWriter stream(table.fields, in_turn);
  TZ_RETURN_IF_ERROR(stream.BeginStream());
  const auto write = [&](RowShare rows) {
    return ArrowMessageWriter(table.fields, in_turn).WriteRows(rows);
  };
  absl::Status read =
      table.for_each_share ? table.for_each_share(write) : write(table.for_each_row);
  if (read.ok()) return stream.EndStream();
  stream.AbortStream(read.message()).IgnoreError();
  return read;
}

}  // namespace tracezoom
