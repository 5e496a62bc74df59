// Writes a reduced request as a test for lit.

#ifndef CANON_CLIENT_CLI_REDUCE_REPRODUCER_H_
#define CANON_CLIENT_CLI_REDUCE_REPRODUCER_H_

#include <string>

#include "client/cli/reduce/reducer.h"

namespace canon::cli {

// Returns a RUN line, a comment on what goes wrong, and the module.
std::string FormatReproducer(const Reduced& reduced);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_REDUCE_REPRODUCER_H_
