#ifndef TRACEZOOM_QUERY_ENGINE_API_JSON_H_
#define TRACEZOOM_QUERY_ENGINE_API_JSON_H_

#include <string>

#include "index/model/args.h"

namespace google::protobuf {
class Message;
}

namespace tracezoom {

namespace api {
class Arg;
}

// A message of the API as JSON, by the rules at the top of proto/api.proto.
std::string ApiJson(const google::protobuf::Message& message);

// Points into `arg`.
Arg::Value ValueOf(const api::Arg& arg);

}  // namespace tracezoom

#endif  // TRACEZOOM_QUERY_ENGINE_API_JSON_H_
