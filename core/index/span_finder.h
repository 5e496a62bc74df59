// Works out which op each stretch of a module's text belongs to, and which op
// defines each value. A run records only where ops start, so the rest comes
// from the brackets, which balance in any op's syntax.
//
// It is not thread-safe.

#ifndef CANON_CORE_INDEX_SPAN_FINDER_H_
#define CANON_CORE_INDEX_SPAN_FINDER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/index/page_writer.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace canon {

class SpanFinder {
 public:
  // `starts` leads from a PositionKey to the op there, and is sorted. An op's
  // position is that of its first result or of its name. The finder writes
  // index::Text's `spans` to `spans`, and borrows both. `split_marker` is empty
  // unless the text was split at it.
  SpanFinder(llvm::ArrayRef<TableEntry> starts, TableWriter& spans,
             std::string split_marker)
      : starts_(starts),
        spans_(spans),
        split_marker_(std::move(split_marker)) {}

  // Takes the next piece of the text, without a byte order mark.
  void Scan(llvm::StringRef piece);

  // Returns the entries of index::Text's `values`.
  std::vector<TableEntry> Finish();

 private:
  enum class Mode : uint8_t { kCode, kName, kString, kEscape, kComment };
  // This says how much of "%a, %b:2 =" has just been read.
  enum class Results : uint8_t { kNone, kName, kCount, kComma, kEquals };

  struct OpenOp {
    uint32_t op;
    int depth;
    uint64_t start;
    std::string symbol = {};  // This is the first symbol in its own text.
  };

  void Take(char c);
  void TakeCode(char c);
  void EndName();
  void BeginString();
  void NoteSymbol(int depth);
  void Remember(char c);
  void EndModule();
  void StartOp(uint32_t op);
  void DefineResults();
  void CloseOpsFrom(int depth);
  void AddSpan(uint64_t position, uint32_t op);
  uint64_t Here() const;

  llvm::ArrayRef<TableEntry> starts_;
  TableWriter& spans_;
  const std::string split_marker_;
  std::vector<TableEntry> values_;
  uint64_t last_span_ = 0;

  uint32_t line_ = 1;
  uint32_t column_ = 1;
  bool is_line_blank_ = true;
  Mode mode_ = Mode::kCode;
  char previous_ = ' ';  // This is the last character of code.
  int depth_ = 0;
  std::vector<OpenOp> open_;

  std::string recent_;  // This is the end of the text so far.
  std::string name_;
  // In a string that may be an op's name, this is the depth of that op.
  std::optional<int> named_depth_;
  Results results_ = Results::kNone;
  uint64_t results_start_ = 0;
  std::vector<std::string> result_names_;
};

}  // namespace canon

#endif  // CANON_CORE_INDEX_SPAN_FINDER_H_
