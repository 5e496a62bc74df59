// Reads the reason that a pattern gives for declining.

#ifndef CANON_CORE_REWRITE_MATCH_FAILURE_H_
#define CANON_CORE_REWRITE_MATCH_FAILURE_H_

#include <string>

#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/Diagnostics.h"

namespace canon {

// Takes the arguments of notifyMatchFailure, which one attempt may call often.
inline void AppendReason(
    mlir::Location location,
    llvm::function_ref<void(mlir::Diagnostic&)> give_reason,
    std::string& reasons) {
  constexpr size_t kMaxBytes = 400;
  if (reasons.size() >= kMaxBytes) return;
  mlir::Diagnostic diagnostic(location, mlir::DiagnosticSeverity::Remark);
  give_reason(diagnostic);
  const std::string text = diagnostic.str();
  const llvm::StringRef line =
      llvm::StringRef(text).trim().split('\n').first.take_front(kMaxBytes);
  if (!llvm::StringRef(reasons).contains(line))
    reasons += (reasons.empty() ? "" : "; ") + line.str();
}

}  // namespace canon

#endif  // CANON_CORE_REWRITE_MATCH_FAILURE_H_
