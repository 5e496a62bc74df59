// What a module needs from its context, which decides whether a context that
// has served other modules will treat it exactly as a new one would.
//
// A context cannot unload a dialect, and both the set of loaded dialects and
// their order decide which patterns run first. It also remembers resources and
// named types. So the footprint is guessed from the text in order to pick a
// context, and the guess is confirmed on the parsed IR.

#ifndef CANON_CORE_IR_FOOTPRINT_H_
#define CANON_CORE_IR_FOOTPRINT_H_

#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/StringRef.h"

namespace mlir {
class DialectRegistry;
class Operation;
}  // namespace mlir

namespace canon {

// The dialects that a module names, other than builtin, by first mention.
using Footprint = std::vector<std::string>;

// Returns nothing if `text` seems to need a context of its own.
std::optional<Footprint> GuessFootprint(llvm::StringRef text,
                                        const mlir::DialectRegistry& registry);

// Whether `root` uses every dialect of `footprint`, and holds no mutable
// type or attribute, which its context would remember by name.
bool ConfirmFootprint(mlir::Operation* root, const Footprint& footprint);

}  // namespace canon

#endif  // CANON_CORE_IR_FOOTPRINT_H_
