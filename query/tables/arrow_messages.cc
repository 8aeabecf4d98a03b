#include "query/tables/arrow_messages.h"

#include <flatbuffers/flatbuffers.h>

#include <bit>

namespace tracezoom::arrow {
namespace {

static_assert(std::endian::native == std::endian::little, "structs and bodies are copied as is");

using Builder = flatbuffers::FlatBufferBuilder;
using Offset = flatbuffers::Offset<void>;

// Members of the unions Type and MessageHeader.
enum TypeTag : uint8_t { kIntType = 2, kFloatingPointType = 3, kUtf8Type = 5, kBoolType = 6 };
enum HeaderTag : uint8_t { kSchemaHeader = 1, kDictionaryBatchHeader = 2, kRecordBatchHeader = 3 };

constexpr int16_t kMetadataV5 = 4;
constexpr int16_t kDoublePrecision = 2;

// Makes a table of `values`, which are its first fields in the order of their declaration. A union
// is two fields, and an offset of 0 leaves its field out.
Offset MakeTable(Builder& builder, auto... values) {
  const flatbuffers::uoffset_t start = builder.StartTable();
  flatbuffers::voffset_t index = 0;
  [[maybe_unused]] const auto add = [&]<typename Value>(Value value) {
    const flatbuffers::voffset_t field = flatbuffers::FieldIndexToOffset(index++);
    if constexpr (std::is_scalar_v<Value>) {
      builder.AddElement(field, value);
    } else {
      builder.AddOffset(field, value);
    }
  };
  (add(values), ...);
  return {builder.EndTable(start)};
}

std::pair<uint8_t, Offset> MakeType(Builder& builder, ColumnType type) {
  switch (type) {
    case ColumnType::kInt64:
      return {kIntType, MakeTable(builder, /*bitWidth=*/int32_t{64}, /*is_signed=*/uint8_t{1})};
    case ColumnType::kDouble:
      return {kFloatingPointType, MakeTable(builder, kDoublePrecision)};
    case ColumnType::kString:
      return {kUtf8Type, MakeTable(builder)};
    case ColumnType::kBool:
      return {kBoolType, MakeTable(builder)};
  }
  return {};
}

Offset MakeField(Builder& builder, const TableField& field, int64_t place) {
  const auto name = builder.CreateString(field.name);
  const auto [tag, type] = MakeType(builder, field.type);
  const auto children = builder.CreateVector(std::vector<Offset>());
  Offset dictionary;
  if (field.is_dictionary) {
    const Offset codes = MakeTable(builder, /*bitWidth=*/int32_t{32}, /*is_signed=*/uint8_t{1});
    dictionary = MakeTable(builder, /*id=*/place, codes);
  }
  return MakeTable(builder, name, /*nullable=*/uint8_t{1}, tag, type, dictionary, children);
}

Offset MakeRecordBatch(Builder& builder, const RecordBatch& batch) {
  const auto nodes = builder.CreateVectorOfStructs(batch.nodes);
  const auto buffers = builder.CreateVectorOfStructs(batch.buffers);
  return MakeTable(builder, batch.length, nodes, buffers);
}

std::string FinishMessage(Builder& builder, uint8_t tag, Offset header, int64_t body_length = 0,
                          Offset custom_metadata = {}) {
  builder.Finish(MakeTable(builder, kMetadataV5, tag, header, body_length, custom_metadata));
  return {reinterpret_cast<const char*>(builder.GetBufferPointer()), builder.GetSize()};
}

}  // namespace

std::string SchemaMessage(const std::vector<TableField>& fields) {
  Builder builder;
  std::vector<Offset> made;
  made.reserve(fields.size());
  for (const TableField& field : fields)
    made.push_back(MakeField(builder, field, std::ssize(made)));
  const auto list = builder.CreateVector(made);
  return FinishMessage(builder, kSchemaHeader, MakeTable(builder, /*endianness=*/int16_t{0}, list));
}

std::string RecordBatchMessage(const RecordBatch& batch) {
  Builder builder;
  std::vector<Offset> pairs;
  for (const auto& [key, value] : batch.custom_metadata) {
    const auto key_text = builder.CreateString(key);
    pairs.push_back(MakeTable(builder, key_text, builder.CreateString(value)));
  }
  const Offset metadata = pairs.empty() ? Offset() : builder.CreateVector(pairs).Union();
  return FinishMessage(builder, kRecordBatchHeader, MakeRecordBatch(builder, batch),
                       batch.body_length, metadata);
}

std::string DictionaryBatchMessage(size_t place, const RecordBatch& values) {
  Builder builder;
  const Offset data = MakeRecordBatch(builder, values);
  const Offset header = MakeTable(builder, /*id=*/static_cast<int64_t>(place), data);
  return FinishMessage(builder, kDictionaryBatchHeader, header, values.body_length);
}

}  // namespace tracezoom::arrow
