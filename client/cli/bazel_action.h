// Implements `canon bazel-action`, which the rule mlir_canonicalize runs.

#ifndef CANON_CLIENT_CLI_BAZEL_ACTION_H_
#define CANON_CLIENT_CLI_BAZEL_ACTION_H_

#include <string>
#include <vector>

namespace canon::cli {

// `arguments` is either "--persistent_worker" or "@FILE", where FILE lists the
// arguments of `canon opt`, one a line. An action uses a local server unless
// its arguments name another. Returns the exit status.
int BazelAction(const std::vector<std::string>& arguments);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_BAZEL_ACTION_H_
