// Parses the chunks of a module on several threads. It is a Shortcut.

#ifndef CANON_CORE_PARALLEL_PARSE_H_
#define CANON_CORE_PARALLEL_PARSE_H_

#include <memory>

#include "core/ir/crew.h"
#include "core/ir/module.h"
#include "core/parallel/chunks.h"

namespace canon {

// Like Module::Parse for all of `source`, which `chunks` are cut from. Returns
// null if that might have given anything else.
std::unique_ptr<Module> ParseChunks(const Source& source, const Chunks& chunks,
                                    llvm::StringRef name, Module::Detail detail,
                                    mlir::MLIRContext& context,
                                    const Crew& crew);

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_PARSE_H_
