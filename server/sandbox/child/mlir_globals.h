// Notices when a pipeline's result may depend on an earlier one in this
// process.
//
// A few of MLIR's passes number their symbols with a global counter, and MLIR
// does not say which. But a counter changes each time that it is used, where a
// table that is built on first use changes once. So this compares libMLIR's
// globals before and after each pipeline. It is not thread-safe.

#ifndef CANON_SERVER_SANDBOX_CHILD_MLIR_GLOBALS_H_
#define CANON_SERVER_SANDBOX_CHILD_MLIR_GLOBALS_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace canon {

class MlirGlobals {
 public:
  // It watches nothing if MLIR is not in one shared library.
  MlirGlobals();

  // Returns whether `object`'s class is libMLIR's, so that its globals are
  // watched. The class must have a virtual table.
  bool Watches(const void* object) const;

  void BeginPipeline();

  // Returns whether a global has changed that an earlier pipeline changed too.
  bool EndPipeline();

 private:
  enum class History : uint8_t { kUnchanged, kChanged, kIgnored };

  void IgnoreTypeIds();

  std::span<const std::byte> library_;
  std::span<const uint32_t> words_;
  std::vector<uint32_t> before_;
  std::vector<History> histories_;
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_CHILD_MLIR_GLOBALS_H_
