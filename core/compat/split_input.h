// MLIR 21's mlir-opt parses each piece of a split input as a file of its own,
// whose name and lines show in the output's locations. MLIR 22's locates every
// op in the whole input.

#ifndef CANON_CORE_COMPAT_SPLIT_INPUT_H_
#define CANON_CORE_COMPAT_SPLIT_INPUT_H_

#include <optional>
#include <string>

#include "llvm/ADT/StringRef.h"
#include "llvm/Config/llvm-config.h"

namespace canon {

inline constexpr bool kPiecesAreFiles = LLVM_VERSION_MAJOR < 22;

// This is the name of such a file.
struct PieceName {
  static constexpr llvm::StringLiteral kPrefix = "within split at ";
  static constexpr llvm::StringLiteral kSuffix = " offset ";

  // Returns nothing for the name of any other file.
  static std::optional<PieceName> Parse(llvm::StringRef name) {
    if (!kPiecesAreFiles || !name.consume_front(kPrefix) ||
        !name.consume_back(kSuffix))
      return std::nullopt;
    const auto [input, line] = name.rsplit(':');
    PieceName piece = {.input = input};
    if (line.getAsInteger(10, piece.first_line)) return std::nullopt;
    return piece;
  }

  std::string ToString() const {
    return kPrefix.str() + input.str() + ":" + std::to_string(first_line) +
           kSuffix.str();
  }

  llvm::StringRef input;
  int first_line = 1;
};

// Returns whether `file` names a piece of `input`.
inline bool IsPieceOf(llvm::StringRef file, llvm::StringRef input) {
  const std::optional<PieceName> piece = PieceName::Parse(file);
  return piece && piece->input == input;
}

}  // namespace canon

#endif  // CANON_CORE_COMPAT_SPLIT_INPUT_H_
