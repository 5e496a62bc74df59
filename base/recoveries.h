// A recovery as a person reads it in a trace.

#ifndef CANON_BASE_RECOVERIES_H_
#define CANON_BASE_RECOVERIES_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "base/enum_words.h"
#include "base/locations.h"
#include "canon/v1/recovery.pb.h"

namespace canon {

// Such as "left out after step 2, for crash: fold:a.b on a.b at in.mlir:3:8".
inline std::string FormatRecovery(const v1::Recovery& recovery) {
  return absl::StrCat(
      "left out after step ", recovery.after_step(), ", for ",
      ToWord(recovery.cause()), ": ",
      recovery.pattern().empty() ? ToWord(recovery.kind()) : recovery.pattern(),
      " on ", recovery.op(), " at ", FormatLocation(recovery.location()));
}

}  // namespace canon

#endif  // CANON_BASE_RECOVERIES_H_
