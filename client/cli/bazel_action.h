// `canon bazel-action`: what the rule mlir_canonicalize runs.

#ifndef CANON_CLIENT_CLI_BAZEL_ACTION_H_
#define CANON_CLIENT_CLI_BAZEL_ACTION_H_

#include <string>
#include <vector>

namespace canon::cli {

// `arguments` are "@FILE", where FILE has the arguments of `canon opt` one a
// line, or "--persistent_worker". Either way the server is a local one,
// unless those arguments name another. Returns the exit status.
int BazelAction(const std::vector<std::string>& arguments);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_BAZEL_ACTION_H_
