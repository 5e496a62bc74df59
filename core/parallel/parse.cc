#include "core/parallel/parse.h"

#include <utility>
#include <vector>

#include "core/parallel/dialect_gate.h"

namespace canon {
namespace {

// Values and blocks of the module's own could be named in two chunks.
bool StandsAlone(const Module& part, bool is_explicit) {
  mlir::ModuleOp op = part.op();
  return part.PositionOf(op).has_value() == is_explicit &&
         op.getBodyRegion().hasOneBlock() && op.getBody()->args_empty() &&
         llvm::all_of(*op.getBody(), [](mlir::Operation& top) {
           return top.getNumResults() == 0;
         });
}

}  // namespace

std::unique_ptr<Module> ParseChunks(const Source& source, const Chunks& chunks,
                                    llvm::StringRef name, Module::Detail detail,
                                    mlir::MLIRContext& context,
                                    const Crew& crew) {
  std::vector<std::unique_ptr<Module::Part>> parts(chunks.size());
  DialectGate gate(context);
  const bool parsed = crew.All(chunks.size(), [&](size_t index) {
    Module::Part& part =
        *(parts[index] = std::make_unique<Module::Part>(chunks.Text(index)));
    gate.Parse(index, [&] {
      part.module = Module::Parse(part.source, part.source.contents(), name,
                                  detail, context);
    });
    return part.module != nullptr &&
           StandsAlone(*part.module, index > 0 || chunks.has_explicit_module());
  });
  return parsed ? Module::Join(source, std::move(parts)) : nullptr;
}

}  // namespace canon
