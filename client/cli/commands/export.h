// Writes a stored run to a file as its pieces arrive.

#ifndef CANON_CLIENT_CLI_COMMANDS_EXPORT_H_
#define CANON_CLIENT_CLI_COMMANDS_EXPORT_H_

#include <string>

#include "absl/status/status.h"
#include "canon/v1/trace_service.pb.h"
#include "client/cli/commands/shared_flags.h"

namespace canon::cli {

// A failure leaves a regular file as it was.
absl::Status ExportToFile(const SharedFlags& shared,
                          const v1::ExportRunRequest& request,
                          const std::string& path);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_COMMANDS_EXPORT_H_
