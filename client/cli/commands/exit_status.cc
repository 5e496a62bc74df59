#include "client/cli/commands/exit_status.h"

#include "client/cli/format/text.h"

namespace canon::cli {

int Finish(const Result& result, std::ostream& errors) {
  if (result.ok()) return static_cast<int>(*result);
  errors << "canon: error: " << Printable(result.status().message()) << "\n";
  return static_cast<int>(absl::IsInvalidArgument(result.status()) ||
                                  absl::IsNotFound(result.status())
                              ? ExitStatus::kBadInput
                              : ExitStatus::kServerFailed);
}

}  // namespace canon::cli
