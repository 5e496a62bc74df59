// What an input is called, and where that shows.

#ifndef CANON_CORE_IR_INPUT_NAME_H_
#define CANON_CORE_IR_INPUT_NAME_H_

#include <string>

#include "canon/v1/canonicalize.pb.h"

namespace canon {

// What the parser calls an input whose locations will not be emitted. The work
// is then the same under any file name.
inline constexpr char kAnonymousInput[] = "<input>";

// The name that locations and diagnostics give the input.
inline std::string InputName(const v1::CanonicalizeRequest& request) {
  return request.input_name().empty() ? "<stdin>" : request.input_name();
}

// Whether output written with `options` shows locations.
inline bool EmitsLocations(const v1::OutputOptions& options) {
  return options.emit_bytecode() || options.print_debuginfo();
}

}  // namespace canon

#endif  // CANON_CORE_IR_INPUT_NAME_H_
