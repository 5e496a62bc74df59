// A pipeline as a flat list, from which passes can be taken.

#ifndef CANON_CLIENT_CLI_REDUCE_PASS_LIST_H_
#define CANON_CLIENT_CLI_REDUCE_PASS_LIST_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace canon::cli {

struct ListedPass {
  // These are the ops that it is nested under, as in "builtin.module".
  std::vector<std::string> anchors;
  std::string text;  // It has the name and the options.
};

using PassList = std::vector<ListedPass>;

// The server has accepted `pipeline`.
PassList SplitPipeline(absl::string_view pipeline);
std::string JoinPipeline(const PassList& passes);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_REDUCE_PASS_LIST_H_
