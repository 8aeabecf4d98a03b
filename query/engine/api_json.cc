#include "query/engine/api_json.h"

#include <google/protobuf/descriptor.pb.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "index/base/text.h"
#include "proto/api.pb.h"
#include "query/engine/json_writer.h"

namespace tracezoom {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Writes one field of one message.
class FieldWriter {
 public:
  FieldWriter(const Message& message, const FieldDescriptor& field, JsonWriter& json)
      : message_(message),
        reflection_(*message.GetReflection()),
        field_(field),
        json_(json),
        stem_(field.name()),
        is_time_(absl::ConsumeSuffix(&stem_, "_ps")),
        is_quoted_(field.options().jstype() == google::protobuf::FieldOptions::JS_STRING) {}

  // `separator` goes before the next field, and is "," once there has been one.
  static void WriteFields(const Message& message, JsonWriter& json, const char*& separator) {
    for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
      FieldWriter(message, *message.GetDescriptor()->field(i), json).Write(separator);
    }
  }

  static void WriteObject(const Message& message, JsonWriter& json) {
    const char* separator = "";
    WriteFields(message, json.Raw("{"), separator);
    json.Raw("}");
  }

 private:
  void Write(const char*& separator) {
    if (field_.has_presence() && !reflection_.HasField(message_, &field_)) return;
    if (field_.json_name() == "...") {
      return WriteFields(reflection_.GetMessage(message_, &field_), json_, separator);
    }
    json_.Raw(std::exchange(separator, ",")).String(Name()).Raw(":");
    if (!field_.is_repeated()) return WriteValue(-1);
    if (field_.message_type() == api::Arg::descriptor()) return WriteArgs();
    json_.Raw("[");
    for (int i = 0, size = reflection_.FieldSize(message_, &field_); i < size; ++i) {
      if (i > 0) json_.Raw(",");
      WriteValue(i);
    }
    json_.Raw("]");
  }

  std::string Name() const {
    // Protobuf makes up a json_name in camel case for each field that is given none.
    if (field_.json_name() != field_.camelcase_name()) return std::string(field_.json_name());
    return absl::StrCat(stem_, is_time_ ? "_ns" : "");
  }

  // `place` is -1 unless the field is a list.
  void WriteValue(int place) {
#define TZ_GET(Type)                                    \
  (place < 0 ? reflection_.Get##Type(message_, &field_) \
             : reflection_.GetRepeated##Type(message_, &field_, place))
    switch (field_.cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        return WriteInteger(TZ_GET(Int32));
      case FieldDescriptor::CPPTYPE_INT64:
        return WriteInteger(TZ_GET(Int64));
      case FieldDescriptor::CPPTYPE_UINT32:
        return WriteInteger(TZ_GET(UInt32));
      case FieldDescriptor::CPPTYPE_UINT64:
        return WriteInteger(TZ_GET(UInt64));
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return void(json_.Number(TZ_GET(Double)));
      case FieldDescriptor::CPPTYPE_FLOAT:
        return void(json_.Number(double{TZ_GET(Float)}));
      case FieldDescriptor::CPPTYPE_BOOL:
        return void(json_.Raw(TZ_GET(Bool) ? "true" : "false"));
      case FieldDescriptor::CPPTYPE_ENUM:
        return void(json_.String(absl::AsciiStrToLower(TZ_GET(Enum)->name())));
      case FieldDescriptor::CPPTYPE_STRING:
        return WriteString(TZ_GET(String));
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return WriteObject(TZ_GET(Message), json_);
    }
#undef TZ_GET
  }

  void WriteInteger(auto value) {
    if (is_time_) {
      json_.Time(value, kNanosecond);
    } else if (is_quoted_) {
      json_.Raw("\"").Number(value).Raw("\"");
    } else {
      json_.Number(value);
    }
  }

  void WriteString(const std::string& text) {
    if (is_time_) {
      json_.Time(ParseDecimalTime(text, 1).value_or(0), kNanosecond);
    } else {
      json_.String(ToValidUtf8(text));  // Messages quote paths and parameters.
    }
  }

  void WriteArgs() {
    std::vector<Arg> args;
    for (int i = 0; i < reflection_.FieldSize(message_, &field_); ++i) {
      const auto& arg =
          static_cast<const api::Arg&>(reflection_.GetRepeatedMessage(message_, &field_, i));
      args.push_back({arg.key(), ValueOf(arg)});
    }
    json_.Args(args);
  }

  const Message& message_;
  const google::protobuf::Reflection& reflection_;
  const FieldDescriptor& field_;
  JsonWriter& json_;
  absl::string_view stem_;
  const bool is_time_;
  const bool is_quoted_;
};

}  // namespace

std::string ApiJson(const Message& message) {
  JsonWriter json;
  FieldWriter::WriteObject(message, json);
  return std::string(json.Raw("\n").view());
}

Arg::Value ValueOf(const api::Arg& arg) {
  switch (arg.value_case()) {
    case api::Arg::kIntValue:
      return arg.int_value();
    case api::Arg::kUintValue:
      return arg.uint_value();
    case api::Arg::kDoubleValue:
      return arg.double_value();
    case api::Arg::kBytesValue:
      return BytesValue{arg.bytes_value()};
    case api::Arg::kJsonValue:
      return JsonValue{arg.json_value()};
    default:
      return absl::string_view(arg.string_value());
  }
}

}  // namespace tracezoom
