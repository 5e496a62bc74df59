// Keeps bytes that are not UTF-8 out of the API's string fields. Protocol
// Buffers sends such a message, but the server cannot parse it, and the call
// then fails without naming the cause.

#ifndef CANON_CLIENT_UTF8_H_
#define CANON_CLIENT_UTF8_H_

#include <string>

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace canon {

// Fails with INVALID_ARGUMENT, naming the field and its value, if any string in
// `request` is not UTF-8. Every request passes this check before it is sent.
absl::Status CheckUtf8(const google::protobuf::Message& request);

// Replaces each byte that is not UTF-8 with '?'. Use it only for text that is
// shown to people, such as a file's name. In an option or a label it would
// change the meaning in silence, so leave those for CheckUtf8 to refuse.
std::string MaskInvalidUtf8(std::string text);

}  // namespace canon

#endif  // CANON_CLIENT_UTF8_H_
