#include "core/context_pool.h"

#include <sched.h>

#include <utility>
#include <vector>

#include "mlir/IR/DialectResourceBlobManager.h"

namespace canon {
namespace {

// Past this, callers destroy their own contexts, so the garbage stays bounded.
constexpr int kMaxJanitorBacklog = 4;

// From now on the thread gets only cores that are idle.
void YieldToRequests() {
  const sched_param none = {};
  sched_setscheduler(/*pid=*/0, SCHED_IDLE, &none);
}

bool HasBlobs(mlir::Dialect* dialect) {
  bool holds = false;
  if (const auto* resources =
          llvm::dyn_cast<mlir::ResourceBlobManagerDialectInterface>(dialect)) {
    resources->getBlobManager().getBlobMap(
        [&](const auto& blobs) { holds = !blobs.empty(); });
  }
  return holds;
}

}  // namespace

Context::Context(const mlir::DialectRegistry& registry,
                 std::optional<Footprint> footprint)
    : footprint_(std::move(footprint)),
      mlir_(registry, mlir::MLIRContext::Threading::DISABLED) {
  if (footprint_) {
    for (const std::string& dialect : *footprint_) {
      mlir_.getOrLoadDialect(dialect);
    }
  }
  initial_dialect_count_ = mlir_.getLoadedDialects().size();
}

PatternSet& Context::patterns(PatternSet::Extra extra) {
  if (!patterns_) patterns_.emplace(mlir_, std::move(extra));
  return *patterns_;
}

bool Context::HasOutgrownFootprint() {
  return mlir_.getLoadedDialects().size() != initial_dialect_count_ ||
         HoldsResources();
}

bool Context::HoldsResources() {
  return llvm::any_of(mlir_.getLoadedDialects(), HasBlobs);
}

ContextPool::ContextPool(const mlir::DialectRegistry& registry, Limits limits)
    : registry_(registry),
      limits_(limits),
      janitor_(llvm::hardware_concurrency(1)) {}

std::unique_ptr<Context> ContextPool::TakeBlank() const {
  return std::make_unique<Context>(registry_, std::nullopt);
}

std::unique_ptr<Context> ContextPool::TakeFor(llvm::StringRef text) {
  if (text.size() >= limits_.max_text_bytes) return TakeBlank();
  std::optional<Footprint> footprint = GuessFootprint(text, registry_);
  if (footprint) {
    const absl::MutexLock lock(&mutex_);
    const auto idle = llvm::find_if(idle_, [&](const auto& context) {
      return context->footprint() == footprint;
    });
    if (idle != idle_.end()) {
      std::unique_ptr<Context> context = std::move(*idle);
      idle_.erase(idle);
      return context;
    }
  }
  return std::make_unique<Context>(registry_, std::move(footprint));
}

void ContextPool::Return(std::unique_ptr<Context> context,
                         absl::Duration busy) {
  context->busy_ += busy;
  if (context->footprint() && context->busy_ < limits_.max_busy_time &&
      !context->HasOutgrownFootprint()) {
    AddIdle(std::move(context));
  } else {
    Discard(std::move(context));
  }
}

void ContextPool::Discard(std::unique_ptr<Context> context) {
  if (janitor_backlog_ >= kMaxJanitorBacklog) return;
  ++janitor_backlog_;
  janitor_.async([this, context = std::move(context)]() mutable {
    YieldToRequests();
    // A context that has served before is likely to be wanted again.
    std::optional<Footprint> wanted;
    if (context->patterns_) wanted = context->footprint();
    context.reset();
    if (wanted) {
      auto replacement = std::make_unique<Context>(registry_, wanted);
      replacement->patterns();
      AddIdle(std::move(replacement));
    }
    --janitor_backlog_;
  });
}

size_t ContextPool::idle_contexts() const {
  const absl::MutexLock lock(&mutex_);
  return idle_.size();
}

void ContextPool::AddIdle(std::unique_ptr<Context> context) {
  std::unique_ptr<Context> evicted;  // Destroyed after the lock is released.
  const absl::MutexLock lock(&mutex_);
  idle_.push_front(std::move(context));
  if (idle_.size() > limits_.max_idle_contexts) {
    evicted = std::move(idle_.back());
    idle_.pop_back();
  }
}

}  // namespace canon
