// Follows ops through a pass, which tells no one what it does.
//
// An op with the name and location of an older one is that op. A new op comes
// from the older ops that have its location. Where an op's users now use
// another's result, that one replaced it. Addresses only break ties, as they
// are reused by chance.
//
// One serves one run of a pass, and borrows its arguments. Not thread-safe.

#ifndef CANON_CORE_PASSES_CENSUS_H_
#define CANON_CORE_PASSES_CENSUS_H_

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "core/rewrite/op_ids.h"
#include "core/rewrite/pass_effects.h"
#include "llvm/ADT/DenseMap.h"
#include "mlir/IR/Operation.h"

namespace canon {

class Census {
 public:
  // Call before the pass runs on `root`.
  Census(mlir::Operation* root, OpIds& ids);

  // Call after. Gives the ops their ids again.
  PassEffects Compare();

 private:
  struct Entry {
    mlir::Operation* op;  // Of an older entry, an address only.
    OpId id;
    mlir::OperationName name;
    mlir::Location location;
    llvm::hash_code content;  // Of its attributes and result types.
    llvm::hash_code form;     // Of that, its location, its parent and operands.
    // An op's id for each operand, if an op gives it.
    llvm::SmallVector<std::optional<OpId>, 2> producers;
    // The same op on the other side of the pass.
    const Entry* twin = nullptr;
  };

  std::vector<Entry> List() const;
  void Describe(std::vector<Entry>& entries);
  void Match();
  // Pairs the entries without a twin that have equal keys.
  void MatchBy(
      llvm::function_ref<std::optional<size_t>(const Entry&, bool is_older)>
          key_of);
  static void MatchGroup(llvm::ArrayRef<Entry*> older,
                         llvm::ArrayRef<Entry*> newer);
  void FindReplacements(PassEffects& effects) const;
  void FindParents(PassEffects& effects) const;

  mlir::Operation* const root_;
  OpIds& ids_;
  std::vector<Entry> before_;
  std::vector<Entry> after_;
};

}  // namespace canon

#endif  // CANON_CORE_PASSES_CENSUS_H_
