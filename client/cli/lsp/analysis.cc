#include "client/cli/lsp/analysis.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/format/text.h"
#include "client/cli/lsp/placement.h"
#include "client/utf8.h"
#include "proto/messages/locations.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

namespace lsp = llvm::lsp;

lsp::DiagnosticSeverity SeverityOf(v1::Severity severity) {
  switch (severity) {
    case v1::SEVERITY_ERROR:
      return lsp::DiagnosticSeverity::Error;
    case v1::SEVERITY_WARNING:
      return lsp::DiagnosticSeverity::Warning;
    default:
      return lsp::DiagnosticSeverity::Information;
  }
}

// What has no place gets the empty range at the start, which marks no text.
lsp::Diagnostic MakeDiagnostic(v1::Severity severity, absl::string_view message,
                               std::optional<lsp::Range> range) {
  lsp::Diagnostic diagnostic;
  diagnostic.range = range.value_or(lsp::Range());
  diagnostic.severity = SeverityOf(severity);
  diagnostic.source = "canon";
  diagnostic.message = MaskInvalidUtf8(Printable(message));
  return diagnostic;
}

// Notes are part of the message, because editors show that in every view, and
// a counterexample is what the reader came for.
std::string MessageOf(const v1::Diagnostic& diagnostic,
                      const std::string& input_name, bool is_placed) {
  const std::string location = FormatLocation(diagnostic.location());
  std::string message = diagnostic.message();
  if (!location.empty() && diagnostic.location().file() != input_name)
    absl::StrAppend(&message, "\nat ", location);
  if (!is_placed) message += "\nits place in this file is not known";
  for (const v1::Diagnostic& note : diagnostic.notes()) {
    const std::string at = FormatLocation(note.location());
    absl::StrAppend(&message, "\n",
                    at.empty() || at == location ? "" : at + ": ",
                    "note: ", note.message());
  }
  return message;
}

absl::StatusOr<Analysis> TryToAnalyze(const Runner& runner,
                                      const std::string& path,
                                      const DocumentText& text) {
  CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeRequest request,
                         runner.MakeRequest(path, text.bytes()));
  CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse response,
                         runner.Run(request));
  Analysis analysis = {.run_id = response.run_id(), .diagnostics = {}};
  if (response.run_id().empty()) {
    analysis.run_id = absl::FailedPreconditionError(
        "the run was not stored: " + response.trace().not_stored_reason());
  }
  const auto places = PlaceDiagnostics(runner, request, response);
  for (int i = 0; i < response.diagnostics_size(); ++i) {
    const v1::Diagnostic& each = response.diagnostics(i);
    const std::optional<lsp::Range> range =
        places[i] ? text.TokenAt(places[i]->line(), places[i]->column())
                  : std::nullopt;
    analysis.diagnostics.push_back(MakeDiagnostic(
        each.severity(),
        MessageOf(each, request.input_name(), range.has_value()), range));
  }
  return analysis;
}

}  // namespace

Analysis Analyze(const Runner& runner, const std::string& path,
                 const DocumentText& text) {
  absl::StatusOr<Analysis> analysis = TryToAnalyze(runner, path, text);
  if (analysis.ok()) return *std::move(analysis);
  return {.run_id = analysis.status(),
          .diagnostics = {
              MakeDiagnostic(v1::SEVERITY_ERROR,
                             absl::StrCat("this file could not be run: ",
                                          analysis.status().message()),
                             /*range=*/std::nullopt)}};
}

}  // namespace canon::cli
