#include "core/groups/affine_structures.h"

#include <string>
#include "core/ir/walk.h"
#include "llvm/ADT/StringMap.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/Support/DebugStringHelper.h"

namespace canon {
namespace {

std::string StructureOf(llvm::ArrayRef<mlir::AffineExpr> expressions) {
  std::string structure;
  for (const mlir::AffineExpr expression : expressions) {
    expression.walk([&](mlir::AffineExpr part) {
      structure += llvm::isa<mlir::AffineBinaryOpExpr>(part)
                       ? "op" + std::to_string(static_cast<int>(part.getKind()))
                       : mlir::debugString(part);
      structure += ' ';
    });
  }
  return structure + ".";
}

bool IsAffine(const record::GroupOutput::Alias& alias) {
  return alias.definition().starts_with("affine_");
}

}  // namespace

bool AddAffineStructures(mlir::Operation* root, record::GroupOutput& output) {
  if (llvm::none_of(output.aliases(), IsAffine)) return true;
  // A text with several structures has an empty one here.
  llvm::StringMap<std::string> structures;
  const auto add = [&](mlir::Attribute attribute,
                       llvm::ArrayRef<mlir::AffineExpr> expressions) {
    const auto [entry, is_new] = structures.try_emplace(
        mlir::debugString(attribute), StructureOf(expressions));
    if (!is_new) entry->second.clear();
  };
  mlir::AttrTypeWalker walker;
  walker.addWalk(
      [&](mlir::AffineMapAttr map) { add(map, map.getValue().getResults()); });
  walker.addWalk([&](mlir::IntegerSetAttr set) {
    add(set, set.getValue().getConstraints());
  });
  WalkAttributesAndTypes(root, walker);
  return llvm::all_of(
      *output.mutable_aliases(), [&](record::GroupOutput::Alias& alias) {
        alias.set_structure(structures.lookup(alias.definition()));
        return !IsAffine(alias) || !alias.structure().empty();
      });
}

}  // namespace canon
