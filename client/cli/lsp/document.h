// A file that is open in the editor. One thread runs its text after each pause
// in the edits, and another answers its hovers, so no method waits for a
// server. Thread-safe.
//
// Those threads share the ownership of it, and nobody joins them, because a
// call that is still connecting cannot be cancelled. They make no callback once
// Close has returned.

#ifndef CANON_CLIENT_CLI_LSP_DOCUMENT_H_
#define CANON_CLIENT_CLI_LSP_DOCUMENT_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "client/cli/lsp/document_text.h"
#include "client/cli/lsp/runner.h"
#include "llvm/Support/LSP/Transport.h"

namespace canon::cli {

class Document {
 public:
  using Publish =
      std::function<void(const llvm::lsp::PublishDiagnosticsParams&)>;
  using HoverReply = llvm::lsp::Callback<std::optional<llvm::lsp::Hover>>;

  static std::shared_ptr<Document> Open(const Runner& runner,
                                        const llvm::lsp::TextDocumentItem& item,
                                        const Publish& publish);

  // It is public for make_shared. Call Open instead.
  Document(Runner runner, const llvm::lsp::TextDocumentItem& item,
           Publish publish);

  void Edit(const llvm::lsp::DidChangeTextDocumentParams& edit);

  // Runs the text now, and forgets which run it is the output of.
  void Refresh();

  // The reply is about the present text. If that changes first, it is the error
  // ContentModified.
  void Hover(llvm::lsp::Position position, HoverReply reply);

  void Close();

 private:
  struct Revision {
    DocumentText text;
    int64_t version;
    // This cancels the calls about it, once it is replaced.
    std::stop_source stop = {};

    // The document's mutex guards the rest, each of which is unset until known.
    std::optional<absl::StatusOr<std::string>> run_id = {};
    std::optional<std::optional<v1::RunInfo>> producer = {};
    bool is_running = false;
  };

  struct PendingHover {
    std::string target;
    HoverReply reply;
  };

  void RunRevisions();
  void AnswerHovers();
  void RetireRevision() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void RunNow() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  std::string Answer(Revision& revision, const std::string& target);
  // Returns nothing unless the text is a stored run's output.
  absl::StatusOr<std::optional<std::string>> Origins(Revision& revision,
                                                     const std::string& target);
  absl::StatusOr<std::string> Fate(Revision& revision,
                                   const std::string& target, bool run_again);

  const Runner runner_;
  const llvm::lsp::URIForFile uri_;
  const Publish publish_;

  absl::Mutex mutex_;
  absl::CondVar changed_;
  // It is null once the document is closed.
  std::shared_ptr<Revision> revision_ ABSL_GUARDED_BY(mutex_);
  absl::Time next_run_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  // All are about `revision_`. The first stays here while it is being answered.
  std::deque<PendingHover> hovers_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_DOCUMENT_H_
