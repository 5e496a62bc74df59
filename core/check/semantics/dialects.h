// Each of these adds the semantics of some ops. core/check/semantics.h finds
// them.

#ifndef CANON_CORE_CHECK_SEMANTICS_DIALECTS_H_
#define CANON_CORE_CHECK_SEMANTICS_DIALECTS_H_

#include <initializer_list>

#include "core/check/instruction.h"
#include "core/check/semantics.h"

namespace canon::check {

// Gives the same semantics to each of `ops`.
inline void Define(SemanticsTable& table,
                   std::initializer_list<llvm::StringRef> ops,
                   const Semantics& semantics) {
  for (const llvm::StringRef op : ops) table[op] = semantics;
}

void DefineAffine(SemanticsTable& table);
void DefineComplex(SemanticsTable& table);
void DefineConstants(SemanticsTable& table);
void DefineControlFlow(SemanticsTable& table);
void DefineFloats(SemanticsTable& table);
void DefineIntegers(SemanticsTable& table);
void DefineLinalg(SemanticsTable& table);
void DefineMemref(SemanticsTable& table);
void DefineTensor(SemanticsTable& table);
void DefineTosa(SemanticsTable& table);
void DefineTosaShapes(SemanticsTable& table);
void DefineVector(SemanticsTable& table);
void DefineVectorMemory(SemanticsTable& table);
void DefineVectorReductions(SemanticsTable& table);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_SEMANTICS_DIALECTS_H_
