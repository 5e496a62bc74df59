#include "core/parallel/dialect_gate.h"

#include <utility>

namespace canon {

DialectGate::DialectGate(mlir::MLIRContext& context) : context_(context) {
  for (const llvm::StringRef name :
       context.getDialectRegistry().getDialectNames()) {
    if (context.getLoadedDialect(name) != nullptr) continue;
    other_registry_.insert(
        mlir::TypeID::get<void>(), name,
        [this, name = name.str()](mlir::MLIRContext*) { return Load(name); });
  }
  SwapRegistries();
}

DialectGate::~DialectGate() { SwapRegistries(); }

// MLIR offers no way to take an entry out of a context's registry.
void DialectGate::SwapRegistries() {
  std::swap(const_cast<mlir::DialectRegistry&>(context_.getDialectRegistry()),
            other_registry_);
}

void DialectGate::Parse(size_t chunk, llvm::function_ref<void()> parse) {
  {
    const absl::MutexLock lock(&mutex_);
    while (!waiting_.empty() && *waiting_.begin() < chunk)
      changed_.Wait(&mutex_);
    chunk_of_[std::this_thread::get_id()] = chunk;
    ++running_;
  }
  parse();
  const absl::MutexLock lock(&mutex_);
  --running_;
  done_.insert(chunk);
  while (done_.contains(first_undone_)) ++first_undone_;
  changed_.SignalAll();
}

mlir::Dialect* DialectGate::Load(const std::string& name) {
  const absl::MutexLock lock(&mutex_);
  const size_t chunk = chunk_of_.at(std::this_thread::get_id());
  --running_;
  waiting_.insert(chunk);
  changed_.SignalAll();
  while (context_.getLoadedDialect(name) == nullptr &&
         (chunk != first_undone_ || running_ > 0)) {
    changed_.Wait(&mutex_);
  }
  mlir::Dialect* dialect = context_.getLoadedDialect(name);
  if (dialect == nullptr) {
    SwapRegistries();
    dialect = context_.getOrLoadDialect(name);
    SwapRegistries();
  }
  waiting_.erase(chunk);
  ++running_;
  changed_.SignalAll();
  return dialect;
}

}  // namespace canon
