// A parsed module, read and written the way mlir-opt does it.
//
// It must not outlive its context, to which it reports errors. It is not
// thread-safe.

#ifndef CANON_CORE_IR_MODULE_H_
#define CANON_CORE_IR_MODULE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/ir/printer.h"
#include "core/ir/source.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace mlir {
class AsmParserState;
}  // namespace mlir

namespace canon {

struct OutputFormat {
  bool has_locations() const {
    return is_bytecode || printing.shouldPrintDebugInfo();
  }

  bool is_bytecode = false;
  mlir::OpPrintingFlags printing = {};
};

class Module {
 public:
  // Says what to keep of the text besides the IR. Each level costs parsing
  // time.
  enum class Detail : uint8_t {
    kNone,
    kPositions,
    kPositionsDespiteLocations,
    kPositionsAndNames
  };

  using Locations = llvm::DenseMap<mlir::Operation*, mlir::LocationAttr>;

  // Returns the detail that it takes to get `wanted` from `text`.
  static Detail DetailFor(llvm::StringRef text, Detail wanted);

  // Parses `piece`, a part of `source`, under the file name `name`. Does not
  // verify it. Returns null on failure. `source` must outlive the result.
  static std::unique_ptr<Module> Parse(const Source& source,
                                       llvm::StringRef piece,
                                       llvm::StringRef name, Detail detail,
                                       mlir::MLIRContext& context);

  // Borrows `op`, which someone else has parsed from `text`. That is `piece`,
  // or a copy of it. `state` is what the parser kept, and may be null.
  static std::unique_ptr<Module> Borrow(
      const Source& source, llvm::StringRef piece, llvm::StringRef text,
      mlir::Operation* op, std::unique_ptr<mlir::AsmParserState> state);

  explicit Module(const Source& source);
  ~Module();

  // Only a borrowed root may be another op than a module.
  mlir::Operation* root() const { return root_; }
  mlir::ModuleOp op() const { return llvm::cast<mlir::ModuleOp>(root_); }
  bool is_from_bytecode() const { return source_.is_bytecode(); }

  // Returns where `op` is in the text, unless it is implicit. This needs
  // Detail::kPositions, and is valid only until the IR changes.
  std::optional<Position> PositionOf(mlir::Operation* op) const;

  // Calls `visit` for each value that the text names, such as "%sum#1". This
  // needs Detail::kPositionsAndNames, and is valid only until the IR changes.
  void ForEachName(
      llvm::function_ref<void(mlir::Value, std::string)> visit) const;

  // Appends the module, which must verify, to `output`. Only bytecode can fail.
  mlir::LogicalResult Write(const OutputFormat& format, std::string& output);

  // Appends it as text. If `printed` is given, it gets the ops that are not
  // left implicit.
  void Print(const mlir::OpPrintingFlags& flags, std::string& output,
             std::vector<PrintedOp>* printed = nullptr);

  // Whoever prints all the IR in another way does so inside `print`.
  void WhilePrinting(llvm::function_ref<void()> print) const;

  // `listener` is told when any printing or writing begins, and when it ends.
  void set_printing_listener(std::function<void(bool begins)> listener) {
    printing_listener_ = std::move(listener);
  }

 private:
  mlir::OwningOpRef<mlir::ModuleOp> ParseText(llvm::SourceMgr& buffers,
                                              llvm::StringRef piece,
                                              const mlir::ParserConfig& config);

  const Source& source_;
  // Resources that no dialect claims pass through this to the output.
  mlir::FallbackAsmResourceMap foreign_resources_;
  std::unique_ptr<mlir::AsmParserState> parser_state_;
  Locations first_locations_;
  mlir::OwningOpRef<mlir::ModuleOp> owned_;
  mlir::Operation* root_ = nullptr;
  // The parser's state points into text that begins here, and that lies at this
  // offset in the source.
  const char* parsed_text_;
  size_t parsed_offset_ = 0;
  std::function<void(bool)> printing_listener_ = [](bool) {};
};

}  // namespace canon

#endif  // CANON_CORE_IR_MODULE_H_
