// The flags that all commands share, which choose the server and the format of
// the report.

#ifndef CANON_CLIENT_CLI_COMMANDS_SHARED_FLAGS_H_
#define CANON_CLIENT_CLI_COMMANDS_SHARED_FLAGS_H_

#include <functional>
#include <string>

#include "client/cli/commands/exit_status.h"
#include "client/cli/connect/server_choice.h"

namespace canon::cli {

struct SharedFlags : ServerChoice {
  // Prints `response` with --format=json, and otherwise the result of
  // `as_text`.
  Result Report(const google::protobuf::Message& response,
                const std::function<std::string()>& as_text) const;

  bool wants_json() const { return format == "json"; }

  std::string format = "text";
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_SHARED_FLAGS_H_
