// Reads canond's command line.

#ifndef CANON_SERVER_FLAGS_H_
#define CANON_SERVER_FLAGS_H_

#include <optional>

#include "absl/status/statusor.h"
#include "server/runtime/options.h"

namespace canon {

// It reads the files that the flags name too. It returns nothing if the flags
// ask for help or the version, which it has then printed.
absl::StatusOr<std::optional<ServerOptions>> ParseServerFlags(int argc,
                                                              char** argv);

}  // namespace canon

#endif  // CANON_SERVER_FLAGS_H_
