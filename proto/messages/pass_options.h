// Reads the value of --canonicalize, in mlir-opt's option syntax.

#ifndef CANON_PROTO_MESSAGES_PASS_OPTIONS_H_
#define CANON_PROTO_MESSAGES_PASS_OPTIONS_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "canon/v1/canonicalize.pb.h"

namespace canon {

// `text` is `option=value` pairs between spaces; the options are Config's
// fields, spelled with dashes. Commas separate a list's items. Braces or quotes
// protect spaces and commas, and so do the brackets in a C++ name.
absl::StatusOr<v1::Config> ParsePassOptions(absl::string_view text);

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_PASS_OPTIONS_H_
