// A parsed module, read and written the way mlir-opt does it.
//
// It must not outlive its context, to which it reports errors. Not thread-safe.

#ifndef CANON_CORE_IR_MODULE_H_
#define CANON_CORE_IR_MODULE_H_

#include <memory>
#include <string>

#include "canon/v1/canonicalize.pb.h"
#include "core/ir/source.h"
#include "llvm/ADT/StringRef.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace canon {

class Module {
 public:
  // Parses `piece`, a part of `source`, under the file name `name`. Does not
  // verify it. Returns null on failure.
  static std::unique_ptr<Module> Parse(const Source& source,
                                       llvm::StringRef piece,
                                       llvm::StringRef name,
                                       mlir::MLIRContext& context);

  mlir::ModuleOp op() const { return op_.get(); }

  // Appends the module, which must verify, to `output`.
  mlir::LogicalResult Write(const v1::OutputOptions& options,
                            std::string& output);

 private:
  // Resources that no dialect claims, which pass through to the output.
  mlir::FallbackAsmResourceMap foreign_resources_;
  mlir::OwningOpRef<mlir::ModuleOp> op_;
};

// Whether output written with `options` shows locations.
inline bool EmitsLocations(const v1::OutputOptions& options) {
  return options.emit_bytecode() || options.print_debuginfo();
}

}  // namespace canon

#endif  // CANON_CORE_IR_MODULE_H_
