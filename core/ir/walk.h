// Finds the attributes and types in some IR.

#ifndef CANON_CORE_IR_WALK_H_
#define CANON_CORE_IR_WALK_H_

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/Operation.h"

namespace canon {

// It leaves out the ops within `op`.
inline void WalkOwnAttributesAndTypes(mlir::Operation* op,
                                      mlir::AttrTypeWalker& walker) {
  walker.walk(op->getRawDictionaryAttrs());
  if (op->getPropertiesStorageSize() != 0) {
    mlir::NamedAttrList inherent;
    op->getName().populateInherentAttrs(op, inherent);
    for (const mlir::NamedAttribute& entry : inherent) {
      walker.walk(entry.getValue());
    }
  }
  // Only a location with metadata can hold a dialect's attribute.
  if (!llvm::isa<mlir::FileLineColRange>(op->getLoc())) {
    walker.walk(mlir::Attribute(op->getLoc()));
  }
  for (const mlir::Type type : op->getResultTypes()) walker.walk(type);
  for (mlir::Region& region : op->getRegions()) {
    for (mlir::Block& block : region) {
      for (const mlir::Type type : block.getArgumentTypes()) {
        walker.walk(type);
      }
    }
  }
}

inline void WalkAttributesAndTypes(mlir::Operation* root,
                                   mlir::AttrTypeWalker& walker) {
  root->walk(
      [&](mlir::Operation* op) { WalkOwnAttributesAndTypes(op, walker); });
}

}  // namespace canon

#endif  // CANON_CORE_IR_WALK_H_
