#include "client/cli/lsp/queries.h"

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/cli/lsp/hover_text.h"
#include "client/cli/lsp/runner.h"
#include "llvm/Support/xxhash.h"
#include "proto/messages/marks.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

constexpr int kRunsSearched = 1000;
// A hover shows the first few items of a page, and counts the rest.
constexpr int kItemsCounted = 10'000;

std::string DigestOf(const std::string& text) {
  return absl::StrFormat("%016x", llvm::xxh3_64bits(text));
}

// Returns an empty page if no op is at `target`.
template <typename Request, typename Response>
absl::StatusOr<Response> Ask(
    const ServerChoice& server,
    absl::StatusOr<Response> (Client::*query)(const Request&) const,
    const std::string& run_id, const std::string& target) {
  Request request;
  request.set_run_id(run_id);
  request.set_target(target);
  request.set_page_size(kItemsCounted);
  return server.WithClient(
      [&](const Client& client) -> absl::StatusOr<Response> {
        absl::StatusOr<Response> page = (client.*query)(request);
        if (!absl::IsNotFound(page.status())) return page;
        // A missing run has the same code as a missing op.
        v1::GetRunRequest run;
        run.set_run_id(run_id);
        CANON_RETURN_IF_ERROR(client.GetRun(run).status());
        return Response();
      });
}

}  // namespace

absl::StatusOr<std::optional<v1::RunInfo>> FindProducer(
    const ServerChoice& server, const std::string& text) {
  // A local server has only the editor's runs.
  if (server.IsLocal()) return std::nullopt;
  v1::ListRunsRequest request;
  request.set_page_size(kRunsSearched);
  CANON_ASSIGN_OR_RETURN(const v1::ListRunsResponse newest,
                         server.WithClient([&](const Client& client) {
                           return client.ListRuns(request);
                         }));
  const std::string exact = DigestOf(text);
  // An editor or a checkout may have changed these, which moves no op.
  const std::string as_printed = DigestOf(absl::StrReplaceAll(
      absl::StripPrefix(text, kByteOrderMark), {{"\r\n", "\n"}}));
  const auto is_text = [&](const std::string& digest) {
    return digest == exact || digest == as_printed;
  };
  for (const v1::RunInfo& run : newest.runs()) {
    if (is_text(run.output_digest()) && !is_text(run.input_digest()) &&
        !run.labels().contains(kEditorLabel)) {
      return run;
    }
  }
  return std::nullopt;
}

absl::StatusOr<std::string> AskFate(const ServerChoice& server,
                                    const std::string& run_id,
                                    const std::string& target) {
  CANON_ASSIGN_OR_RETURN(const v1::FateResponse page,
                         Ask(server, &Client::Fate, run_id, target));
  if (page.descents().empty()) return "";
  return FateHover(page.descents(0),
                   /*is_cut=*/!page.next_page_token().empty());
}

absl::StatusOr<std::string> AskOrigins(const ServerChoice& server,
                                       const v1::RunInfo& run,
                                       const std::string& target) {
  CANON_ASSIGN_OR_RETURN(const v1::WhyResponse page,
                         Ask(server, &Client::Why, run.run_id(), target));
  if (page.ancestries().empty()) return "";
  return OriginsHover(run, page.ancestries(0),
                      /*is_cut=*/!page.next_page_token().empty());
}

}  // namespace canon::cli
