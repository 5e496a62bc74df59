// How the engine is set up. These are plain values.

#ifndef CANON_CORE_DRIVER_ENGINE_OPTIONS_H_
#define CANON_CORE_DRIVER_ENGINE_OPTIONS_H_

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace mlir {
class DialectRegistry;
}  // namespace mlir

namespace canon {

// MLIR recurses over nested regions, so a thread that runs it needs this much.
inline constexpr size_t kEngineStackBytes = size_t{128} << 20;

inline constexpr int kDefaultMaxNesting = 10'000;

struct EngineOptions {
  // Adds to the upstream dialects.
  std::function<void(mlir::DialectRegistry&)> register_dialects;
  // Without reuse every module gets a new context. The answers are the same.
  bool reuse_contexts = true;
  // Names the added dialects whose patterns and folders look at no function but
  // their own. A module that loads any other added dialect is rewritten as a
  // whole, on one thread.
  std::vector<std::string> function_local_dialects = {};
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_ENGINE_OPTIONS_H_
