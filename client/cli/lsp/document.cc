#include "client/cli/lsp/document.h"

#include <thread>
#include <utility>

#include "absl/time/clock.h"
#include "client/cli/lsp/analysis.h"
#include "client/cli/lsp/hover_text.h"
#include "client/cli/lsp/queries.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

namespace lsp = llvm::lsp;

// It is longer than the time between two keys, so typing starts no run.
constexpr absl::Duration kPause = absl::Milliseconds(300);

std::optional<lsp::Hover> ToHover(std::string markdown) {
  if (markdown.empty()) return std::nullopt;
  lsp::Hover hover{lsp::Range()};
  hover.range.reset();  // The trace does not say where an op ends.
  hover.contents.value = std::move(markdown);
  return hover;
}

}  // namespace

std::shared_ptr<Document> Document::Open(const Runner& runner,
                                         const lsp::TextDocumentItem& item,
                                         const Publish& publish) {
  auto document = std::make_shared<Document>(runner, item, publish);
  std::thread(&Document::RunRevisions, document).detach();
  std::thread(&Document::AnswerHovers, document).detach();
  return document;
}

Document::Document(Runner runner, const lsp::TextDocumentItem& item,
                   Publish publish)
    : runner_(std::move(runner)),
      uri_(item.uri),
      publish_(std::move(publish)),
      revision_(
          std::make_shared<Revision>(DocumentText(item.text), item.version)) {}

void Document::Edit(const lsp::DidChangeTextDocumentParams& edit) {
  const absl::MutexLock lock(&mutex_);
  DocumentText text = revision_->text;
  for (const auto& change : edit.contentChanges) text = text.With(change);
  RetireRevision();
  revision_ =
      std::make_shared<Revision>(std::move(text), edit.textDocument.version);
  next_run_ = absl::Now() + kPause;
}

void Document::Refresh() {
  const absl::MutexLock lock(&mutex_);
  revision_->producer.reset();
  RunNow();
}

void Document::Hover(lsp::Position position, HoverReply reply) {
  const absl::MutexLock lock(&mutex_);
  std::optional<std::string> target = revision_->text.TargetAt(position);
  if (!target) return reply(std::nullopt);
  hovers_.push_back({*std::move(target), std::move(reply)});
  changed_.SignalAll();
}

void Document::Close() {
  const absl::MutexLock lock(&mutex_);
  publish_({uri_, revision_->version});
  RetireRevision();
}

void Document::RetireRevision() {
  std::exchange(revision_, nullptr)->stop.request_stop();
  for (PendingHover& hover : std::exchange(hovers_, {})) {
    hover.reply(llvm::make_error<lsp::LSPError>(
        "the document has changed or been closed",
        lsp::ErrorCode::ContentModified));
  }
  changed_.SignalAll();
}

void Document::RunNow() {
  if (revision_->is_running) return;
  revision_->run_id.reset();
  next_run_ = absl::InfinitePast();
  changed_.SignalAll();
}

void Document::RunRevisions() {
  const absl::MutexLock lock(&mutex_);
  while (const std::shared_ptr<Revision> revision = revision_) {
    if (absl::Now() < next_run_) {
      changed_.WaitWithDeadline(&mutex_, next_run_);
      continue;
    }
    next_run_ = absl::InfiniteFuture();
    revision->is_running = true;
    mutex_.Unlock();
    Analysis analysis = Analyze(runner_.Until(revision->stop.get_token()),
                                uri_.file().str(), revision->text);
    mutex_.Lock();
    if (revision != revision_) continue;
    revision->is_running = false;
    revision->run_id = std::move(analysis.run_id);
    lsp::PublishDiagnosticsParams found(uri_, revision->version);
    found.diagnostics = std::move(analysis.diagnostics);
    publish_(found);
    changed_.SignalAll();
  }
}

void Document::AnswerHovers() {
  const absl::MutexLock lock(&mutex_);
  while (const std::shared_ptr<Revision> revision = revision_) {
    if (hovers_.empty()) {
      changed_.Wait(&mutex_);
      continue;
    }
    const std::string target = hovers_.front().target;
    mutex_.Unlock();
    std::string answer = Answer(*revision, target);
    mutex_.Lock();
    if (revision != revision_) continue;
    hovers_.front().reply(ToHover(std::move(answer)));
    hovers_.pop_front();
  }
}

std::string Document::Answer(Revision& revision, const std::string& target) {
  const absl::StatusOr<std::optional<std::string>> origins =
      Origins(revision, target);
  if (origins.ok() && origins->has_value()) return **origins;
  absl::StatusOr<std::string> fate =
      Fate(revision, target, /*run_again=*/false);
  // The run may have been evicted, or the server may be back by now.
  if (absl::IsNotFound(fate.status()) || absl::IsUnavailable(fate.status()))
    fate = Fate(revision, target, /*run_again=*/true);
  if (!fate.ok()) return FailureHover("No fate is known:", fate.status());
  if (origins.ok() || fate->empty()) return *std::move(fate);
  return *fate + "\n" +
         FailureHover(
             "If this file is a run's output, its origins are missing:",
             origins.status());
}

absl::StatusOr<std::optional<std::string>> Document::Origins(
    Revision& revision, const std::string& target) {
  const Runner runner = runner_.Until(revision.stop.get_token());
  mutex_.Lock();
  auto producer = revision.producer;
  mutex_.Unlock();
  if (!producer) {
    CANON_ASSIGN_OR_RETURN(
        producer.emplace(),
        FindProducer(runner.usual_server(), revision.text.bytes()));
    const absl::MutexLock lock(&mutex_);
    revision.producer = producer;
  }
  if (!producer->has_value()) return std::nullopt;
  CANON_ASSIGN_OR_RETURN(std::string origins,
                         AskOrigins(runner.usual_server(), **producer, target));
  return origins;
}

absl::StatusOr<std::string> Document::Fate(Revision& revision,
                                           const std::string& target,
                                           bool run_again) {
  std::string run_id;
  {
    const absl::MutexLock lock(&mutex_);
    const auto is_current = [&] { return !revision.stop.stop_requested(); };
    if (is_current() && (run_again || !revision.run_id)) RunNow();
    while (is_current() && !revision.run_id) changed_.Wait(&mutex_);
    if (!is_current()) return absl::CancelledError();
    CANON_ASSIGN_OR_RETURN(run_id, *revision.run_id);
  }
  return AskFate(runner_.Until(revision.stop.get_token()).own_server(), run_id,
                 target);
}

}  // namespace canon::cli
