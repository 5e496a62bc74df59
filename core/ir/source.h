// The input of a run, ready to parse: bytecode, or text without a byte order
// mark or CRLF line endings.
//
// A Source may refer to the bytes it was made from, which must outlive it. It
// is thread-safe, except for BuffersFor.

#ifndef CANON_CORE_IR_SOURCE_H_
#define CANON_CORE_IR_SOURCE_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/base/call_once.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

namespace canon {

// This is a place in text. Both numbers start at 1, and columns count bytes.
struct Position {
  int line = 0;
  int column = 0;

  auto operator<=>(const Position&) const = default;
};

class Source {
 public:
  // These are the modules of a split input.
  struct Pieces {
    std::vector<llvm::StringRef> modules;
    // The text at these places looks like the marker, but is not.
    std::vector<Position> near_misses;
  };

  // It takes a std::string because MLIR's lexer needs the final NUL.
  explicit Source(const std::string& bytes);

  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  bool is_bytecode() const { return aligned_bytecode_ != nullptr; }
  llvm::StringRef contents() const { return contents_; }

  // Cuts text where mlir-opt would. An empty marker leaves it whole.
  Pieces Split(llvm::StringRef marker) const;

  // Returns whether the input looks like UTF-16 or UTF-32.
  bool IsWideText() const;

  // Returns the offset of the first byte of text that is not valid UTF-8.
  std::optional<size_t> FindInvalidUtf8() const;

  Position PositionOf(size_t offset) const;

  // `text` must point into the contents.
  Position PositionOf(const char* text) const {
    return PositionOf(static_cast<size_t>(text - contents_.data()));
  }

  // Returns buffers from which MLIR's parser will read `piece` as the file
  // `name`. All pieces share them, so that the lines are counted only once.
  llvm::SourceMgr& BuffersFor(llvm::StringRef piece,
                              llvm::StringRef name) const;

  // Returns a line of the text without its ending, if there is such a line.
  std::optional<llvm::StringRef> Line(int line) const;

 private:
  const std::vector<size_t>& LineStarts() const;

  std::string without_crlf_;
  std::unique_ptr<llvm::WritableMemoryBuffer> aligned_bytecode_;
  llvm::StringRef contents_;
  mutable llvm::SourceMgr buffers_;
  mutable absl::once_flag lines_found_;
  mutable std::vector<size_t> line_starts_;
};

}  // namespace canon

#endif  // CANON_CORE_IR_SOURCE_H_
