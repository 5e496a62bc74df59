#include "core/context_pool.h"

#include <sched.h>

#include <utility>
#include <vector>

#include "mlir/IR/DialectResourceBlobManager.h"

namespace canon {
namespace {

// Past this, callers destroy their own contexts, so the garbage stays bounded.
constexpr int kMaxJanitorBacklog = 4;

constexpr size_t kMaxRecipes = 2048;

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

Context::Context(const mlir::DialectRegistry& registry)
    : mlir_(registry, mlir::MLIRContext::Threading::DISABLED) {
  // The constructor's flag leaves the locks in its tables of attributes and
  // types.
  mlir_.disableMultithreading();
}

Context::Context(const mlir::DialectRegistry& registry, Footprint footprint)
    : Context(registry) {
  for (const std::string& dialect : footprint) mlir_.getOrLoadDialect(dialect);
  auto patterns = std::make_unique<PatternSet>(mlir_);
  Recipe recipe = {.footprint = std::move(footprint),
                   .dialects = {},
                   .registrants = patterns->registrants()};
  for (const mlir::Dialect* dialect : mlir_.getLoadedDialects()) {
    recipe.dialects += dialect->getNamespace().str() + " ";
    ++initial_dialect_count_;
  }
  recipe_ = std::make_shared<Recipe>(std::move(recipe));
  patterns_[recipe_] = std::move(patterns);
}

PatternSet& Context::patterns(PatternSet::Extra extra) {
  std::unique_ptr<PatternSet>& set = patterns_[recipe_];
  if (set == nullptr) {
    set = recipe_ ? std::make_unique<PatternSet>(mlir_, recipe_->registrants)
                  : std::make_unique<PatternSet>(mlir_, std::move(extra));
  }
  return *set;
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
  return std::make_unique<Context>(registry_);
}

std::unique_ptr<Context> ContextPool::TakeFor(llvm::StringRef text) {
  if (text.size() >= limits_.max_text_bytes) return TakeBlank();
  std::optional<Footprint> footprint = GuessFootprint(text, registry_);
  if (!footprint) return TakeBlank();
  if (std::unique_ptr<Context> idle = TakeIdle(*footprint)) return idle;
  auto context = std::make_unique<Context>(registry_, *footprint);
  const absl::MutexLock lock(&mutex_);
  if (recipes_.size() == kMaxRecipes) recipes_.clear();
  recipes_.try_emplace(*footprint, context->recipe_);
  return context;
}

std::unique_ptr<Context> ContextPool::TakeIdle(const Footprint& footprint) {
  const absl::MutexLock lock(&mutex_);
  const auto known = recipes_.find(footprint);
  if (known == recipes_.end()) return nullptr;
  const auto idle = llvm::find_if(idle_, [&](const auto& context) {
    return context->recipe_->dialects == known->second->dialects;
  });
  if (idle == idle_.end()) return nullptr;
  std::unique_ptr<Context> context = std::move(*idle);
  idle_.erase(idle);
  context->recipe_ = known->second;
  return context;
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
    const std::shared_ptr<const Recipe> wanted =
        context->busy_ > absl::ZeroDuration() ? context->recipe_ : nullptr;
    context.reset();
    if (wanted)
      AddIdle(std::make_unique<Context>(registry_, wanted->footprint));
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
