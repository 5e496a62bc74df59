// A parsed module, read and written the way mlir-opt does it.
//
// It must not outlive its context, to which it reports errors. Not thread-safe.

#ifndef CANON_CORE_IR_MODULE_H_
#define CANON_CORE_IR_MODULE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "canon/v1/canonicalize.pb.h"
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

class Module {
 public:
  // What to keep of the text, beyond the IR. Each costs parsing time.
  enum class Detail : uint8_t {
    kNone,
    kPositions,
    kPositionsDespiteLocations,
    kPositionsAndNames
  };

  // What it takes to get `wanted` from `text`.
  static Detail DetailFor(llvm::StringRef text, Detail wanted);

  // Parses `piece`, a chunk of `source`, under the file name `name`. Does not
  // verify it. Returns null on failure. `source` must outlive the result.
  static std::unique_ptr<Module> Parse(const Source& source,
                                       llvm::StringRef piece,
                                       llvm::StringRef name, Detail detail,
                                       mlir::MLIRContext& context);

  // A module that holds some of a source's ops, at their lines and columns.
  struct Chunk {
    explicit Chunk(std::string cut) : text(std::move(cut)), source(text) {}

    const std::string text;
    const Source source;
    std::unique_ptr<Module> module;
  };

  // Moves the ops of all `chunks` into the module of the first. Names are lost.
  static std::unique_ptr<Module> Join(
      const Source& source, std::vector<std::unique_ptr<Chunk>> chunks);

  explicit Module(const Source& source);
  ~Module();

  mlir::ModuleOp op() const { return op_.get(); }

  // Where the text has `op`, unless it is implicit. Needs Detail::kPositions,
  // and holds only until the IR changes.
  std::optional<Position> PositionOf(mlir::Operation* op) const;

  // Calls `visit` for each value that the text names, such as "%sum#1". Needs
  // Detail::kPositionsAndNames, and holds only until the IR changes.
  void ForEachName(
      llvm::function_ref<void(mlir::Value, std::string)> visit) const;

  // Appends the module, which must verify, to `output`.
  mlir::LogicalResult WriteBytecode(std::string& output);

  // Likewise. If `printed` is given, it gets the ops that are not implicit.
  void Print(const v1::OutputOptions& options, std::string& output,
             std::vector<PrintedOp>* printed = nullptr);

 private:
  mlir::OwningOpRef<mlir::ModuleOp> ParseText(llvm::SourceMgr& buffers,
                                              llvm::StringRef piece,
                                              const mlir::ParserConfig& config);

  const Source& source_;
  // Resources that no dialect claims, which pass through to the output.
  mlir::FallbackAsmResourceMap foreign_resources_;
  std::unique_ptr<mlir::AsmParserState> parser_state_;
  // If it was joined: what knows the positions, by the ops of its top two
  // levels.
  std::vector<std::unique_ptr<Chunk>> chunks_;
  llvm::DenseMap<mlir::Operation*, const Module*> chunk_of_;
  mlir::OwningOpRef<mlir::ModuleOp> op_;
};

}  // namespace canon

#endif  // CANON_CORE_IR_MODULE_H_
