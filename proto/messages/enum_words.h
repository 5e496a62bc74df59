// Spells the API's enum values as people write them: STEP_KIND_DEAD_OP is
// "dead-op".

#ifndef CANON_PROTO_MESSAGES_ENUM_WORDS_H_
#define CANON_PROTO_MESSAGES_ENUM_WORDS_H_

#include <map>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/generated_enum_reflection.h"

namespace canon {

template <typename Enum>
std::string ToWord(Enum value) {
  const auto* type = google::protobuf::GetEnumDescriptor<Enum>();
  const auto* known = type->FindValueByNumber(value);
  if (known == nullptr) return "unknown";
  // The first value of every enum is its prefix and "UNSPECIFIED".
  const size_t prefix = type->value(0)->name().rfind('_') + 1;
  return absl::StrReplaceAll(
      absl::AsciiStrToLower(known->name().substr(prefix)), {{"_", "-"}});
}

// Returns every value but the unspecified one, by its word.
template <typename Enum>
std::map<std::string, Enum> Words() {
  const auto* type = google::protobuf::GetEnumDescriptor<Enum>();
  std::map<std::string, Enum> words;
  for (int i = 1; i < type->value_count(); ++i) {
    const auto value = static_cast<Enum>(type->value(i)->number());
    words[ToWord(value)] = value;
  }
  return words;
}

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_ENUM_WORDS_H_
