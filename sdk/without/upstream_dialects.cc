// Takes the place of core/ir/dialects.cc, because a compiler registers its own
// choice of MLIR's dialects.

#include "core/ir/dialects.h"
#include "llvm/ADT/STLExtras.h"

namespace canon {

void RegisterUpstreamDialects(mlir::DialectRegistry&) {}

bool IsUpstreamDialect(llvm::StringRef name) {
  // MLIR's headers would give these too, but a fork keeps its own dialects
  // among them. The `test` dialects are left out, since many projects have one.
  static constexpr llvm::StringLiteral kNames[] = {
      "acc",     "affine",        "amdgpu",  "amx",
      "arith",   "arm_neon",      "arm_sme", "arm_sve",
      "async",   "bufferization", "builtin", "cf",
      "complex", "dlti",          "emitc",   "func",
      "gpu",     "index",         "irdl",    "linalg",
      "llvm",    "math",          "memref",  "ml_program",
      "mpi",     "nvgpu",         "nvvm",    "omp",
      "pdl",     "pdl_interp",    "ptr",     "quant",
      "rocdl",   "scf",           "shape",   "shard",
      "smt",     "sparse_tensor", "spirv",   "tensor",
      "tosa",    "transform",     "ub",      "vector",
      "wasmssa", "x86vector",     "xegpu",   "xevm"};
  return llvm::is_contained(kNames, name);
}

}  // namespace canon
