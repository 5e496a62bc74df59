// Implements mlir-opt's --verify-diagnostics.

#ifndef CANON_CORE_IR_EXPECTATIONS_H_
#define CANON_CORE_IR_EXPECTATIONS_H_

#include <vector>

#include "canon/v1/canonicalize.pb.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace canon {

// Compares `emitted` with the `expected-error {{...}}` comments of `text`, the
// file `name`. Returns the location and message of each difference.
std::vector<v1::Diagnostic> CheckExpectations(
    llvm::StringRef text, llvm::StringRef name, v1::VerifyDiagnostics level,
    llvm::ArrayRef<v1::Diagnostic> emitted);

}  // namespace canon

#endif  // CANON_CORE_IR_EXPECTATIONS_H_
