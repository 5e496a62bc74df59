// Formats a recovery for a person who reads a trace.

#ifndef CANON_PROTO_MESSAGES_RECOVERIES_H_
#define CANON_PROTO_MESSAGES_RECOVERIES_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "canon/v1/recovery.pb.h"
#include "proto/messages/enum_words.h"
#include "proto/messages/locations.h"

namespace canon {

// Returns text such as "left out after step 2, for crash: fold:a.b on a.b at
// in.mlir:3:8".
inline std::string FormatRecovery(const v1::Recovery& recovery) {
  return absl::StrCat(
      "left out after step ", recovery.after_step(), ", for ",
      ToWord(recovery.cause()), ": ",
      recovery.pattern().empty() ? ToWord(recovery.kind()) : recovery.pattern(),
      " on ", recovery.op(), " at ", FormatLocation(recovery.location()));
}

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_RECOVERIES_H_
