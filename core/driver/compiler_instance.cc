#include "core/driver/compiler_instance.h"

#include <algorithm>
#include <latch>

#include "core/ir/dialects.h"
#include "core/ir/utf8.h"
#include "llvm/Config/llvm-config.h"
#include "mlir/IR/Dialect.h"

namespace canon {

CompilerInstance::CompilerInstance(const EngineOptions& options)
    : contexts_(registry_, options.reuse_contexts
                               ? ContextPool::Limits()
                               : ContextPool::Limits{.max_text_bytes = 0}),
      helpers_(llvm::hardware_concurrency(MaxThreads())) {
  RegisterUpstreamDialects(registry_);
  function_local_dialects_.insert_range(registry_.getDialectNames());
  function_local_dialects_.insert_range(options.function_local_dialects);
  if (options.register_dialects) options.register_dialects(registry_);
  // With the SDK, it is the caller who registers the upstream dialects.
  for (const llvm::StringRef name : registry_.getDialectNames()) {
    if (!function_local_dialects_.contains(name) && IsUpstreamDialect(name))
      function_local_dialects_.insert(name);
  }
}

int CompilerInstance::MaxThreads() {
  // More would gain little, since parsing and printing use one thread.
  constexpr unsigned kMost = 8;
  return static_cast<int>(
      std::min(llvm::hardware_concurrency().compute_thread_count(), kMost));
}

std::string CompilerInstance::MlirVersion() { return LLVM_VERSION_STRING; }

std::vector<std::string> CompilerInstance::Dialects() const {
  const auto names = llvm::map_range(registry_.getDialectNames(), ToUtf8);
  return {names.begin(), names.end()};
}

bool CompilerInstance::HasOnlyFunctionLocalDialects(
    mlir::MLIRContext& context) const {
  return llvm::all_of(context.getLoadedDialects(),
                      [this](const mlir::Dialect* each) {
                        return IsFunctionLocal(each->getNamespace());
                      });
}

const Catalog& CompilerInstance::catalog() {
  absl::call_once(catalog_once_,
                  [this] { catalog_ = std::make_unique<Catalog>(registry_); });
  return *catalog_;
}

void CompilerInstance::RunOnEachHelper(const std::function<void()>& task) {
  const unsigned count = helpers_.getMaxConcurrency();
  std::latch all_busy(count);  // It keeps any thread from taking two.
  llvm::ThreadPoolTaskGroup group(helpers_);
  for (unsigned i = 0; i < count; ++i) {
    group.async([&] {
      all_busy.arrive_and_wait();
      task();
    });
  }
}

}  // namespace canon
