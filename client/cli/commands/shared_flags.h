// What all commands share: which server to use, and how to report.

#ifndef CANON_CLIENT_CLI_COMMANDS_SHARED_FLAGS_H_
#define CANON_CLIENT_CLI_COMMANDS_SHARED_FLAGS_H_

#include <functional>
#include <string>

#include "client/cli/commands/exit_status.h"
#include "client/cli/connect/server_choice.h"

namespace canon::cli {

struct SharedFlags : ServerChoice {
  // Prints `response` as JSON, or else what `as_text` makes of it.
  Result Report(const google::protobuf::Message& response,
                const std::function<std::string()>& as_text) const;

  bool wants_json() const { return format == "json"; }

  std::string format = "text";
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_SHARED_FLAGS_H_
