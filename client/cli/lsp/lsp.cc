#include "client/cli/lsp/lsp.h"

#include <algorithm>
#include <utility>

#include "client/cli/lsp/language_server.h"
#include "client/cli/lsp/runner.h"
#include "support/duration.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

absl::Status CheckFlags(const RequestFlags& flags) {
  if (flags.no_trace) {
    return absl::InvalidArgumentError(
        "a hover needs the trace, so `canon lsp` does not take --no-trace");
  }
  if (std::ranges::count(flags.transform_scripts, kStandardStream) > 0 ||
      std::ranges::count(flags.pdl_patterns, kStandardStream) > 0) {
    return absl::InvalidArgumentError(
        "standard input is the editor's, so no flag may name it");
  }
  return ParsePositiveDuration("--timeout", flags.timeout).status();
}

}  // namespace

Result Lsp(const SharedFlags& shared, LspFlags flags) {
  CANON_RETURN_IF_ERROR(CheckFlags(flags.request));
  if (!flags.no_check_rewrites && flags.request.check_rewrites.empty())
    flags.request.check_rewrites = {"warn"};
  const Runner runner(shared, std::move(flags.request));
  // A wrong flag stays wrong, but a server that is away may come back.
  if (absl::Status status =
          runner.MakeRequest(/*path=*/"", /*text=*/"").status();
      absl::IsInvalidArgument(status)) {
    return status;
  }
  CANON_RETURN_IF_ERROR(ServeEditor(runner));
  return ExitStatus::kDone;
}

}  // namespace canon::cli
