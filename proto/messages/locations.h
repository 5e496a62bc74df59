// Formats an op's source locations for a person to read.

#ifndef CANON_PROTO_MESSAGES_LOCATIONS_H_
#define CANON_PROTO_MESSAGES_LOCATIONS_H_

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "canon/v1/trace.pb.h"

namespace canon {

// Returns text such as `"relu" model.py:12:4`.
inline std::string FormatLocation(const v1::Location& at) {
  std::string text = at.name().empty() ? at.text() : "\"" + at.name() + "\"";
  if (!at.file().empty()) {
    absl::StrAppend(&text, text.empty() ? "" : " ", at.file(), ":", at.line(),
                    ":", at.column());
  }
  return text;
}

inline std::string FormatLocations(const v1::Op& op) {
  return absl::StrJoin(op.locations(), ", ",
                       [](std::string* out, const v1::Location& at) {
                         out->append(FormatLocation(at));
                       });
}

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_LOCATIONS_H_
