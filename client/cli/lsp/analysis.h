// Runs one version of a document, and words the outcome for an editor.
// Thread-safe.

#ifndef CANON_CLIENT_CLI_LSP_ANALYSIS_H_
#define CANON_CLIENT_CLI_LSP_ANALYSIS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/lsp/document_text.h"
#include "client/cli/lsp/runner.h"
#include "llvm/Support/LSP/Protocol.h"

namespace canon::cli {

struct Analysis {
  // The run on the runner's own server, or why there is none.
  absl::StatusOr<std::string> run_id;
  // If the server did not answer, the only one says so.
  std::vector<llvm::lsp::Diagnostic> diagnostics;
};

Analysis Analyze(const Runner& runner, const std::string& path,
                 const DocumentText& text);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_ANALYSIS_H_
