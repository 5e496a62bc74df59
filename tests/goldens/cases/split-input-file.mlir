// RUN: --canonicalize --split-input-file --mlir-print-debuginfo --mlir-print-local-scope
// RUN: --split-input-file --output-split-marker=//cut
// RUN: --canonicalize
func.func private @f()
// -----
func.func @broken() { return %missing : i32 }
// -----
// ---- is a near miss.
func.func private @f(i32)
