// Cuts a module's text between its functions, so that the chunks can be parsed
// at the same time.
//
// It goes by the layout that MLIR prints. A cut in the wrong place gives a
// chunk that does not parse, or does not parse as one module.

#ifndef CANON_CORE_PARALLEL_CHUNKS_H_
#define CANON_CORE_PARALLEL_CHUNKS_H_

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/StringRef.h"

namespace canon {

// Borrows the text. Thread-safe.
class Chunks {
 public:
  // Into about `count` chunks. Returns nothing unless there are at least two.
  static std::optional<Chunks> Cut(llvm::StringRef text, size_t count);

  size_t size() const { return starts_.size(); }

  // Whether the text spells out the module around its functions.
  bool has_explicit_module() const { return has_explicit_module_; }

  // A chunk as a module of its own, with the aliases that it may need and every
  // op at its line and column. The first has the real module's head.
  std::string Text(size_t index) const;

 private:
  struct Start {
    size_t offset;
    size_t lines_before;
  };

  llvm::StringRef text_;
  llvm::StringRef aliases_;
  bool has_explicit_module_ = false;
  std::vector<Start> starts_;
};

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_CHUNKS_H_
