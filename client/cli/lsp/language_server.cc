#include "client/cli/lsp/language_server.h"

#include <cstddef>
#include <cstdio>
#include <map>
#include <memory>
#include <utility>

#include "client/cli/lsp/document.h"
#include "llvm/Support/LSP/Transport.h"
#include "proto/transport/version.h"

namespace canon::cli {
namespace {

namespace lsp = llvm::lsp;
using llvm::json::Object;

// LLVM has no type for a save, whose parameters are like those of a close.
using DidSaveParams = lsp::DidCloseTextDocumentParams;

// The transport calls all of its methods on one thread.
class LanguageServer {
 public:
  LanguageServer(const Runner& runner, lsp::MessageHandler& handler)
      : runner_(runner),
        publish_(handler.outgoingNotification<lsp::PublishDiagnosticsParams>(
            "textDocument/publishDiagnostics")) {
    handler.method("initialize", this, &LanguageServer::Initialize);
    handler.method("shutdown", this, &LanguageServer::Shutdown);
    handler.method("textDocument/hover", this, &LanguageServer::Hover);
    handler.notification("textDocument/didOpen", this, &LanguageServer::Open);
    handler.notification("textDocument/didChange", this, &LanguageServer::Edit);
    handler.notification("textDocument/didSave", this, &LanguageServer::Save);
    handler.notification("textDocument/didClose", this, &LanguageServer::Close);
  }

  ~LanguageServer() { CloseAll(); }

  bool is_shut_down() const { return is_shut_down_; }

 private:
  void Initialize(const lsp::NoParams&,
                  lsp::Callback<llvm::json::Value> reply) {
    Object sync{
        {"openClose", true},
        {"change", static_cast<int>(lsp::TextDocumentSyncKind::Incremental)},
        {"save", true}};
    reply(Object{
        {"serverInfo", Object{{"name", "canon"}, {"version", kVersion}}},
        {"capabilities", Object{{"hoverProvider", true},
                                {"textDocumentSync", std::move(sync)}}}});
  }

  void Shutdown(const lsp::NoParams&, lsp::Callback<std::nullptr_t> reply) {
    is_shut_down_ = true;
    CloseAll();
    reply(nullptr);
  }

  void Hover(const lsp::TextDocumentPositionParams& at,
             Document::HoverReply reply) {
    if (Document* document = Find(at.textDocument.uri))
      return document->Hover(at.position, std::move(reply));
    reply(llvm::make_error<lsp::LSPError>(
        is_shut_down_ ? "the server has shut down" : "the document is not open",
        lsp::ErrorCode::InvalidRequest));
  }

  void Open(const lsp::DidOpenTextDocumentParams& opened) {
    if (is_shut_down_) return;
    std::shared_ptr<Document>& document = documents_[opened.textDocument.uri];
    if (document != nullptr) document->Close();
    document = Document::Open(runner_, opened.textDocument,
                              [this](const auto& found) { publish_(found); });
  }

  void Edit(const lsp::DidChangeTextDocumentParams& edit) {
    if (Document* document = Find(edit.textDocument.uri)) document->Edit(edit);
  }

  void Save(const DidSaveParams& saved) {
    if (Document* document = Find(saved.textDocument.uri)) document->Refresh();
  }

  void Close(const lsp::DidCloseTextDocumentParams& closed) {
    if (const auto entry = documents_.extract(closed.textDocument.uri))
      entry.mapped()->Close();
  }

  void CloseAll() {
    for (const auto& [uri, document] : std::exchange(documents_, {}))
      document->Close();
  }

  Document* Find(const lsp::URIForFile& uri) const {
    const auto found = documents_.find(uri);
    return found == documents_.end() ? nullptr : found->second.get();
  }

  const Runner& runner_;
  // Any thread may call it.
  lsp::OutgoingNotification<lsp::PublishDiagnosticsParams> publish_;
  std::map<lsp::URIForFile, std::shared_ptr<Document>> documents_;
  bool is_shut_down_ = false;
};

}  // namespace

absl::Status ServeEditor(const Runner& runner) {
  lsp::JSONTransport transport(stdin, llvm::outs());
  lsp::MessageHandler handler(transport);
  LanguageServer server(runner, handler);
  // Its only error is that the input has ended.
  llvm::consumeError(transport.run(handler));
  if (server.is_shut_down()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      "the editor left without a shutdown, or does not speak LSP");
}

}  // namespace canon::cli
