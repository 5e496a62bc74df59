// Spells a request's options as arguments of mlir-opt.

#ifndef CANON_PROTO_MESSAGES_ARGUMENTS_H_
#define CANON_PROTO_MESSAGES_ARGUMENTS_H_

#include <string>
#include <vector>

#include "canon/v1/canonicalize.pb.h"

namespace canon {

// Returns the arguments that say how IR is printed.
std::vector<std::string> ToPrintingArguments(const v1::OutputOptions& output);

// Returns the arguments for the input options, the output options and the
// flags, but not for the passes.
std::vector<std::string> ToArguments(const v1::CanonicalizeRequest& request);

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_ARGUMENTS_H_
