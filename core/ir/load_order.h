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

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringRef.h"

namespace mlir {
class Dialect;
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

// This says what some IR asks of its context.
struct DialectUsage {
  llvm::SmallPtrSet<mlir::Dialect*, 16> dialects;
  // A context remembers a mutable type or attribute by its name.
  bool has_mutable = false;
  // A type or an attribute is of an unregistered dialect, and so is just text.
  bool has_opaque = false;
};

DialectUsage FindDialectUsage(mlir::Operation* root);

// Returns whether `root` uses every dialect of `load_order`, and holds no
// mutable type or attribute.
bool ConfirmLoadOrder(mlir::Operation* root,
                      const DialectLoadOrder& load_order);

}  // namespace canon

#endif  // CANON_CORE_IR_LOAD_ORDER_H_
