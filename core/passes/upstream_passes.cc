// The part of passes.h that links all of MLIR's passes. The SDK leaves it out.

#include <dlfcn.h>

#include "absl/base/call_once.h"
#include "core/passes/passes.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/Pass.h"

namespace canon {

void RegisterPasses() {
  static absl::once_flag once;
  absl::call_once(once, mlir::registerAllPasses);
}

bool IsUpstreamPass(const mlir::Pass& pass) {
  // The registry does not say who registered a pass, but its virtual table lies
  // in the library that defines it.
  const auto library_of = [](void* address) {
    dl_find_object found = {};
    return _dl_find_object(address, &found) == 0 ? found.dlfo_link_map
                                                 : nullptr;
  };
  return library_of(*reinterpret_cast<void* const*>(&pass)) ==
         library_of(reinterpret_cast<void*>(&mlir::registerAllPasses));
}

}  // namespace canon
