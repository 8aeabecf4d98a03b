// The types of the API's JSON, which its descriptions share.

#ifndef TRACEZOOM_QUERY_SERVICE_DESCRIBE_JSON_TYPES_H_
#define TRACEZOOM_QUERY_SERVICE_DESCRIBE_JSON_TYPES_H_

#include <string>
#include <vector>

#include "query/service/method.h"

namespace tracezoom {

// The messages that the answers under /api/v1 are made of, each before those that it holds.
std::vector<const ProtoType*> AnswerTypes();

// A message's name outside protobuf: "CaptureHost" for Capture.Host.
std::string JsonTypeName(const ProtoType& type);

// Its fields, with those of an inlined message in the place of that.
std::vector<const ProtoField*> JsonFieldsOf(const ProtoType& type);

// What one value of a field is in JSON.
enum class JsonKind { kBoolean, kInteger, kNumber, kId, kString, kObject, kArgs };
JsonKind JsonKindOf(const ProtoField& field);

// The texts that it may be: all of them for a string, and those beside numbers for a number.
std::vector<std::string> JsonWordsOf(const ProtoField& field);

std::string Quoted(absl::string_view text);

// The texts of the files that main.cc names.
std::string OpenApiDocument();
std::string TypeScriptDeclarations();
std::string PythonAnswers();
std::string PythonMethods();

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_SERVICE_DESCRIBE_JSON_TYPES_H_
