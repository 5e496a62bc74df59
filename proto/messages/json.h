// Writes a message as JSON, in the form that every command and export uses.

#ifndef CANON_PROTO_MESSAGES_JSON_H_
#define CANON_PROTO_MESSAGES_JSON_H_

#include <string>

#include "google/protobuf/message.h"
#include "google/protobuf/util/json_util.h"

namespace canon {

inline std::string ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  std::string json;
  // Only a message with an Any in it can fail.
  google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_JSON_H_
