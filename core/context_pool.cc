#include "core/context_pool.h"

#include <sched.h>

#include <utility>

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

}  // namespace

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
