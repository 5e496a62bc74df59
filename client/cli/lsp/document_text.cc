#include "client/cli/lsp/document_text.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/lsp/lexing.h"
#include "proto/messages/marks.h"

namespace canon::cli {
namespace {

// Returns the UTF-16 units of the character that starts with `byte`, and 0 for
// a later byte of one.
int UnitsOf(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  if (value >= 0xF0) return 2;
  return (value & 0xC0) == 0x80 ? 0 : 1;
}

size_t LineOf(const std::vector<size_t>& starts, size_t offset) {
  return std::ranges::upper_bound(starts, offset) - starts.begin() - 1;
}

}  // namespace

DocumentText::DocumentText(std::string bytes)
    : bytes_(std::move(bytes)),
      editor_lines_{0},
      server_lines_{bytes_.starts_with(kByteOrderMark)
                        ? absl::string_view(kByteOrderMark).size()
                        : 0} {
  for (size_t at = 0; at < bytes_.size(); ++at) {
    if (bytes_[at] == '\n') server_lines_.push_back(at + 1);
    if (bytes_[at] == '\n' || (bytes_[at] == '\r' && bytes_[at + 1] != '\n'))
      editor_lines_.push_back(at + 1);
  }
}

DocumentText DocumentText::With(
    const llvm::lsp::TextDocumentContentChangeEvent& change) const {
  if (!change.range) return DocumentText(change.text);
  const size_t start = OffsetOf(change.range->start);
  const size_t end = std::max(start, OffsetOf(change.range->end));
  const absl::string_view old = bytes_;
  return DocumentText(
      absl::StrCat(old.substr(0, start), change.text, old.substr(end)));
}

std::optional<std::string> DocumentText::TargetAt(
    llvm::lsp::Position position) const {
  const size_t offset = std::max(OffsetOf(position), server_lines_.front());
  const size_t line = LineOf(server_lines_, offset);
  const size_t line_start =
      std::max(editor_lines_[LineOf(editor_lines_, offset)], server_lines_[0]);
  const absl::string_view code = CodeOf(RestOfLine(line_start));
  const char* const at = bytes_.data() + offset;
  if (at < code.data() || at >= code.data() + code.size()) return std::nullopt;
  return absl::StrCat(line + 1, ":", offset - server_lines_[line] + 1);
}

std::optional<llvm::lsp::Range> DocumentText::TokenAt(int line,
                                                      int column) const {
  if (line < 1 || std::cmp_greater(line, server_lines_.size()))
    return std::nullopt;
  const size_t line_start = server_lines_[line - 1];
  const size_t line_end =
      std::min(bytes_.find('\n', line_start), bytes_.size());
  const size_t start = std::min(
      line_start + static_cast<size_t>(std::max(column, 1) - 1), line_end);
  return llvm::lsp::Range(PositionOf(start),
                          PositionOf(start + TokenSize(RestOfLine(start))));
}

size_t DocumentText::OffsetOf(llvm::lsp::Position position) const {
  if (position.line < 0) return 0;
  if (std::cmp_greater_equal(position.line, editor_lines_.size()))
    return bytes_.size();
  size_t offset = editor_lines_[position.line];
  int units = 0;
  for (const char byte : RestOfLine(offset)) {
    units += UnitsOf(byte);
    if (units > position.character) break;
    ++offset;
  }
  return offset;
}

llvm::lsp::Position DocumentText::PositionOf(size_t offset) const {
  const size_t line = LineOf(editor_lines_, offset);
  const size_t start = editor_lines_[line];
  int units = 0;
  for (const char byte : RestOfLine(start).substr(0, offset - start))
    units += UnitsOf(byte);
  return {static_cast<int>(line), units};
}

absl::string_view DocumentText::RestOfLine(size_t offset) const {
  const absl::string_view rest = absl::string_view(bytes_).substr(offset);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

}  // namespace canon::cli
