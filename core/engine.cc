#include "core/engine.h"

#include "absl/base/call_once.h"
#include "base/status_macros.h"
#include "core/config.h"
#include "core/context_pool.h"
#include "core/ir/dialects.h"
#include "core/patterns/catalog.h"
#include "core/run.h"
#include "llvm/Config/llvm-config.h"
#include "mlir/IR/DialectRegistry.h"

namespace canon {
namespace {

ContextPool::Limits PoolLimits(const EngineOptions& options) {
  ContextPool::Limits limits;
  if (!options.reuse_contexts) limits.max_text_bytes = 0;
  return limits;
}

}  // namespace

struct Engine::State {
  explicit State(const EngineOptions& options)
      : contexts(registry, PoolLimits(options)) {
    RegisterUpstreamDialects(registry);
    if (options.register_dialects) options.register_dialects(registry);
  }

  // Built on first use, since most requests name no pattern.
  const Catalog& catalog() {
    absl::call_once(catalog_once, [this] {
      built_catalog = std::make_unique<Catalog>(registry);
    });
    return *built_catalog;
  }

  mlir::DialectRegistry registry;
  ContextPool contexts;
  absl::once_flag catalog_once;
  std::unique_ptr<const Catalog> built_catalog;
};

Engine::Engine(const EngineOptions& options)
    : state_(std::make_unique<State>(options)) {}

Engine::~Engine() = default;

absl::StatusOr<v1::CanonicalizeResponse> Engine::Canonicalize(
    const v1::CanonicalizeRequest& request, const RunControl& control) {
  CANON_ASSIGN_OR_RETURN(const RewriteOptions options,
                         ResolveOptions(request, [this]() -> const Catalog& {
                           return state_->catalog();
                         }));
  return ExecuteRun(request, options, control, state_->contexts);
}

absl::StatusOr<v1::ListPatternsResponse> Engine::ListPatterns(
    const v1::ListPatternsRequest& request) {
  return state_->catalog().List(request);
}

std::vector<std::string> Engine::Dialects() const {
  const auto names = state_->registry.getDialectNames();
  return {names.begin(), names.end()};
}

std::string Engine::MlirVersion() { return LLVM_VERSION_STRING; }

}  // namespace canon
