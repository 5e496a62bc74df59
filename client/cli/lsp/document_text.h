// A document's text, and the two ways to name a place in it. LSP counts lines
// and UTF-16 units from 0, and also ends a line at a lone carriage return. The
// server counts lines and bytes from 1, and skips a byte order mark. Immutable,
// and so thread-safe.

#ifndef CANON_CLIENT_CLI_LSP_DOCUMENT_TEXT_H_
#define CANON_CLIENT_CLI_LSP_DOCUMENT_TEXT_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "llvm/Support/LSP/Protocol.h"

namespace canon::cli {

class DocumentText {
 public:
  explicit DocumentText(std::string bytes);

  const std::string& bytes() const { return bytes_; }

  // Returns the text with `change` made.
  DocumentText With(
      const llvm::lsp::TextDocumentContentChangeEvent& change) const;

  // Returns the target "LINE:COLUMN" for a query, or nothing if there is no
  // code at `position`.
  std::optional<std::string> TargetAt(llvm::lsp::Position position) const;

  // Returns the range of the token at the server's line and column, or nothing
  // if there is no such line.
  std::optional<llvm::lsp::Range> TokenAt(int line, int column) const;

 private:
  // A position past the end of its line or the text means that end.
  size_t OffsetOf(llvm::lsp::Position position) const;
  llvm::lsp::Position PositionOf(size_t offset) const;
  // Returns the text from `offset` up to the next line ending.
  absl::string_view RestOfLine(size_t offset) const;

  std::string bytes_;
  // These hold the offset at which each line starts.
  std::vector<size_t> editor_lines_;
  std::vector<size_t> server_lines_;
};

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_LSP_DOCUMENT_TEXT_H_
