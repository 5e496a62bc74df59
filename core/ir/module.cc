#include "core/ir/module.h"

#include "absl/cleanup/cleanup.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Parser/Parser.h"

namespace canon {
namespace {

mlir::OpPrintingFlags PrintingFlags(const v1::OutputOptions& options) {
  mlir::OpPrintingFlags flags;
  flags.assumeVerified()
      .enableDebugInfo(options.print_debuginfo())
      .useLocalScope(options.print_local_scope())
      .printGenericOpForm(options.print_op_generic());
  if (options.has_elide_elementsattrs_if_larger()) {
    flags.elideLargeElementsAttrs(options.elide_elementsattrs_if_larger());
  }
  if (options.has_elide_resource_strings_if_larger()) {
    flags.elideLargeResourceString(options.elide_resource_strings_if_larger());
  }
  return flags;
}

}  // namespace

std::unique_ptr<Module> Module::Parse(const Source& source,
                                      llvm::StringRef piece,
                                      llvm::StringRef name,
                                      mlir::MLIRContext& context) {
  llvm::SourceMgr buffers;
  const auto add_buffer = [&](llvm::StringRef text) {
    buffers.AddNewSourceBuffer(
        llvm::MemoryBuffer::getMemBuffer(text, name,
                                         /*RequiresNullTerminator=*/false),
        llvm::SMLoc());
  };
  // The parser reads the last buffer and counts lines in the first.
  add_buffer(source.contents());
  if (piece.size() != source.contents().size()) add_buffer(piece);

  auto module = std::make_unique<Module>();
  const mlir::ParserConfig config(&context, /*verifyAfterParse=*/false,
                                  &module->foreign_resources_);
  module->op_ = mlir::parseSourceFile<mlir::ModuleOp>(buffers, config);
  return module->op_ ? std::move(module) : nullptr;
}

mlir::LogicalResult Module::Write(const v1::OutputOptions& options,
                                  std::string& output) {
  llvm::raw_string_ostream stream(output);
  // The printer writes a few bytes at a time.
  stream.SetBuffered();
  const absl::Cleanup flush = [&stream] { stream.flush(); };
  if (options.emit_bytecode()) {
    return mlir::writeBytecodeToFile(
        op(), stream, mlir::BytecodeWriterConfig(foreign_resources_));
  }
  mlir::AsmState state(op(), PrintingFlags(options), /*locationMap=*/nullptr,
                       &foreign_resources_);
  op()->print(stream, state);
  stream << '\n';
  return mlir::success();
}

}  // namespace canon
