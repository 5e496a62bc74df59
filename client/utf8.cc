#include "client/utf8.h"

#include <vector>

#include "absl/memory/memory.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/stubs/common.h"
#include "google/protobuf/stubs/logging.h"
#include "support/status_macros.h"

namespace canon {
namespace {

using ::google::protobuf::FieldDescriptor;
using ::google::protobuf::Message;

absl::Status CheckFields(const Message& message, const std::string& prefix) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const bool repeated = field->is_repeated();
    const int count = repeated ? reflection.FieldSize(message, field) : 1;
    for (int i = 0; i < count; ++i) {
      if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
        CANON_RETURN_IF_ERROR(CheckFields(
            repeated ? reflection.GetRepeatedMessage(message, field, i)
                     : reflection.GetMessage(message, field),
            absl::StrCat(prefix, field->name(), ".")));
      } else if (field->type() == FieldDescriptor::TYPE_STRING) {
        const std::string text =
            repeated ? reflection.GetRepeatedString(message, field, i)
                     : reflection.GetString(message, field);
        if (google::protobuf::internal::IsStructurallyValidUTF8(text)) continue;
        return absl::InvalidArgumentError(
            absl::StrCat("the request's ", prefix, field->name(),
                         " is not UTF-8: '", absl::CHexEscape(text), "'"));
      }
    }
  }
  return absl::OkStatus();
}

// Parsing checks every string, and unlike reflection it needs no descriptors.
// Building those would add a twelfth to the time of a typical `canon opt`.
bool IsSmallAndParses(const Message& request) {
  constexpr size_t kMaxBytes = size_t{256} << 10;
  if (request.ByteSizeLong() > kMaxBytes) return false;
  const google::protobuf::LogSilencer silencer;
  return absl::WrapUnique(request.New())
      ->ParseFromString(request.SerializeAsString());
}

}  // namespace

absl::Status CheckUtf8(const Message& request) {
  if (IsSmallAndParses(request)) return absl::OkStatus();
  return CheckFields(request, /*prefix=*/"");
}

std::string MaskInvalidUtf8(std::string text) {
  google::protobuf::internal::UTF8CoerceToStructurallyValid(std::string(text),
                                                            text.data(), '?');
  return text;
}

}  // namespace canon
