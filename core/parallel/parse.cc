#include "core/parallel/parse.h"

#include <utility>
#include <vector>

#include "core/parallel/dialect_gate.h"

namespace canon {
namespace {

// Values and blocks of the module's own could be named in two chunks.
bool StandsAlone(const Module& chunk, bool is_explicit) {
  mlir::ModuleOp op = chunk.op();
  return chunk.PositionOf(op).has_value() == is_explicit &&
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
  std::vector<std::unique_ptr<Module::Chunk>> parsed(chunks.size());
  DialectGate gate(context);
  const bool all_parsed = crew.All(chunks.size(), [&](size_t index) {
    Module::Chunk& chunk =
        *(parsed[index] = std::make_unique<Module::Chunk>(chunks.Text(index)));
    gate.Parse(index, [&] {
      chunk.module = Module::Parse(chunk.source, chunk.source.contents(), name,
                                   detail, context);
    });
    return chunk.module != nullptr &&
           StandsAlone(*chunk.module,
                       index > 0 || chunks.has_explicit_module());
  });
  return all_parsed ? Module::Join(source, std::move(parsed)) : nullptr;
}

}  // namespace canon
