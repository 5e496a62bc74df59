#include "server/export/viewer_text.h"

#include <optional>
#include <string>
#include <vector>

#include "core/index/keys.h"
#include "core/ir/utf8.h"
#include "core/query/descendants.h"
#include "core/trace/origin_graph.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace canon {
namespace {

// Lines that hold weights would be most of the page.
constexpr size_t kMaxLineBytes = 1000;

// A browser counts in these units.
size_t Utf16Length(llvm::StringRef text) {
  llvm::SmallVector<llvm::UTF16, 128> units;
  llvm::convertUTF8ToUTF16String(ToUtf8(text), units);
  return units.size();
}

const char* MarkOf(const IndexedRun& run, OpId op) {
  if (op == kNoOp) return "";
  const v1::OpFate fate = FateOf(run, op);
  if (fate == v1::OP_FATE_ERASED || fate == v1::OP_FATE_DEAD) return "gone";
  return fate == v1::OP_FATE_KEPT && !IsNode(HeadOf(*run.op(op), op))
             ? ""
             : "changed";
}

}  // namespace

void WriteViewerText(const IndexedRun& run, Side side, uint64_t first_line,
                     uint64_t count, llvm::json::OStream& json) {
  // Two more bytes show whether a line is longer, even if it ends in CRLF.
  const std::vector<std::string> lines =
      run.ReadLines(side, first_line, count, kMaxLineBytes + 2);
  const auto shown = [](llvm::StringRef line) {
    return CutBetweenCharacters(line, kMaxLineBytes);
  };
  const auto write_span = [&](uint64_t position, OpId op) {
    const uint64_t line = LineOf(position);
    if (line >= first_line + lines.size()) return false;
    const size_t offset =
        line < first_line
            ? 0
            : Utf16Length(shown(lines[line - first_line])
                              .take_front(ColumnOf(position) - 1));
    json.array([&] {
      json.value(line);
      json.value(offset);
      json.value(op == kNoOp ? -1 : int64_t{op});
      json.value(MarkOf(run, op));
    });
    return true;
  };
  json.object([&] {
    json.attributeArray("lines", [&] {
      for (const std::string& line : lines) json.value(ToUtf8(shown(line)));
    });
    json.attributeArray("cut", [&] {
      for (const auto& [at, line] : llvm::enumerate(lines)) {
        if (line.size() > kMaxLineBytes) json.value(first_line + at);
      }
    });
    json.attributeArray("spans", [&] {
      const index::Column& spans = run.text(side).spans();
      const uint64_t start = PositionKey(first_line, 0);
      if (const std::optional<TableEntry> carried = run.FindUpTo(spans, start))
        write_span(carried->key, carried->value);
      run.Scan(spans, start, write_span);
    });
  });
}

}  // namespace canon
