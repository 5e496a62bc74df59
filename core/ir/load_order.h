// Works out which dialects a module loads, and in which order. That decides
// whether a used context treats the module exactly as a new one would.
//
// A context cannot unload a dialect, and both the set of loaded dialects and
// their order decide which patterns run first. It also remembers resources and
// named types. So the load order is guessed from the text in order to pick a
// context, and the guess is confirmed on the parsed IR.

#ifndef CANON_CORE_IR_LOAD_ORDER_H_
#define CANON_CORE_IR_LOAD_ORDER_H_

#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/StringRef.h"

namespace mlir {
class DialectRegistry;
class Operation;
}  // namespace mlir

namespace canon {

// Lists the dialects that a module names, other than builtin, in the order of
// their first mention.
using DialectLoadOrder = std::vector<std::string>;

// Returns nothing if `text` seems to need a context of its own.
std::optional<DialectLoadOrder> GuessLoadOrder(
    llvm::StringRef text, const mlir::DialectRegistry& registry);

// Returns whether `root` uses every dialect of `load_order`, and holds no
// mutable type or attribute, which its context would remember by name.
bool ConfirmLoadOrder(mlir::Operation* root,
                      const DialectLoadOrder& load_order);

}  // namespace canon

#endif  // CANON_CORE_IR_LOAD_ORDER_H_
