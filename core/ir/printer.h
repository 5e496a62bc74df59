// Prints IR as mlir-opt does, and says where each op went.

#ifndef CANON_CORE_IR_PRINTER_H_
#define CANON_CORE_IR_PRINTER_H_

#include <cstddef>
#include <string>
#include <vector>

namespace mlir {
class FallbackAsmResourceMap;
class Operation;
class OpPrintingFlags;
}  // namespace mlir

namespace canon {

struct PrintedOp {
  mlir::Operation* op = nullptr;
  size_t offset = 0;  // This is where the op's text begins.
};

// Appends `root`, which must verify, to `output`. If `printed` is given, it
// gets the ops that are not left implicit, in pre-order.
void PrintIr(mlir::Operation* root, const mlir::OpPrintingFlags& flags,
             mlir::FallbackAsmResourceMap& foreign_resources,
             std::string& output, std::vector<PrintedOp>* printed);

}  // namespace canon

#endif  // CANON_CORE_IR_PRINTER_H_
