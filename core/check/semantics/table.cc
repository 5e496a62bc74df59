#include "core/check/semantics.h"
#include "core/check/semantics/dialects.h"

namespace canon::check {

const Semantics* FindSemantics(llvm::StringRef op) {
  static const SemanticsTable& table = *[] {
    auto* all = new SemanticsTable();
    for (const auto define :
         {DefineAffine, DefineComplex, DefineConstants, DefineControlFlow,
          DefineFloats, DefineIntegers, DefineLinalg, DefineMemref,
          DefineTensor, DefineTosa, DefineTosaShapes, DefineVector,
          DefineVectorMemory, DefineVectorReductions})
      define(*all);
    return all;
  }();
  const auto found = table.find(op);
  return found == table.end() ? nullptr : &found->second;
}

const Semantics& SemanticsOfExpansions() {
  static const Semantics& semantics =
      *new Semantics{.execute = [](Instruction& op) {
        op.Return(op.machine().Run(*op.node().expansion, op.operands()));
      }};
  return semantics;
}

}  // namespace canon::check
