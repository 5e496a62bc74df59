// The one line that a compiler's opt tool needs for canon_add_server(). See
// docs/own-compiler.md. This header needs only C++17, and no library.

#ifndef CANON_SDK_INCLUDE_CANON_SERVE_H_
#define CANON_SDK_INCLUDE_CANON_SERVE_H_

#include <string>
#include <vector>

namespace mlir {
class DialectRegistry;
}  // namespace mlir

namespace canon {
namespace internal {

// Only the server links this, so in the tool itself its address is null.
[[gnu::weak]] void ServeCompiler(
    int& argc, char**& argv, const mlir::DialectRegistry& registry,
    const std::vector<std::string>& function_local_dialects);

}  // namespace internal

// Call this just before MlirOptMain, when the passes are registered and the
// command line has not been parsed. In the tool itself it does nothing. In the
// tool's canond it serves those passes and `registry`, and then exits. For a
// command that no server can run, it returns with the tool's arguments.
//
// canond starts itself again and forks, so start no thread before this call.
//
// `function_local_dialects` are those of your dialects whose patterns and
// folders read no other function, which lets large modules run in parallel.
inline void ServeIfCanond(
    int& argc, char**& argv, const mlir::DialectRegistry& registry,
    const std::vector<std::string>& function_local_dialects = {}) {
  if (&internal::ServeCompiler != nullptr)
    internal::ServeCompiler(argc, argv, registry, function_local_dialects);
}

}  // namespace canon

#endif  // CANON_SDK_INCLUDE_CANON_SERVE_H_
