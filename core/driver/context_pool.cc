#include "core/driver/context_pool.h"

#include <sched.h>

#include <utility>

namespace canon {
namespace {

// Past this, callers destroy their own contexts, so the garbage stays bounded.
constexpr int kMaxCleanupBacklog = 4;

constexpr size_t kMaxKeys = 2048;

// From now on the thread gets only cores that are idle.
void UseIdleCoresOnly() {
  const sched_param none = {};
  sched_setscheduler(/*pid=*/0, SCHED_IDLE, &none);
}

}  // namespace

ContextPool::ContextPool(const mlir::DialectRegistry& registry, Limits limits)
    : registry_(registry),
      limits_(limits),
      cleanup_thread_(llvm::hardware_concurrency(1)) {}

std::unique_ptr<Context> ContextPool::TakeBlank(
    const DialectLoadOrder& load_order) const {
  auto context = std::make_unique<Context>(registry_);
  for (const std::string& dialect : load_order)
    context->mlir().getOrLoadDialect(dialect);
  return context;
}

std::unique_ptr<Context> ContextPool::TakeFor(llvm::StringRef text) {
  if (text.size() >= limits_.max_text_bytes) return TakeBlank();
  const std::optional<DialectLoadOrder> load_order =
      GuessLoadOrder(text, registry_);
  return load_order ? TakeFor(*load_order) : TakeBlank();
}

std::unique_ptr<Context> ContextPool::TakeFor(
    const DialectLoadOrder& load_order) {
  if (limits_.max_text_bytes == 0) return TakeBlank(load_order);
  if (std::unique_ptr<Context> idle = TakeIdle(load_order)) return idle;
  auto context = std::make_unique<Context>(registry_, load_order);
  const absl::MutexLock lock(&mutex_);
  if (keys_.size() == kMaxKeys) keys_.clear();
  keys_.try_emplace(load_order, context->key_);
  return context;
}

std::unique_ptr<Context> ContextPool::TakeIdle(
    const DialectLoadOrder& load_order) {
  const absl::MutexLock lock(&mutex_);
  const auto known = keys_.find(load_order);
  if (known == keys_.end()) return nullptr;
  const auto idle = llvm::find_if(idle_, [&](const auto& context) {
    return context->key_->dialects == known->second->dialects;
  });
  if (idle == idle_.end()) return nullptr;
  std::unique_ptr<Context> context = std::move(*idle);
  idle_.erase(idle);
  context->key_ = known->second;
  return context;
}

void ContextPool::Return(std::unique_ptr<Context> context,
                         absl::Duration busy) {
  context->busy_ += busy;
  if (context->load_order() && context->busy_ < limits_.max_busy_time &&
      !context->HasChanged()) {
    AddIdle(std::move(context));
  } else {
    Discard(std::move(context));
  }
}

void ContextPool::Discard(std::unique_ptr<Context> context) {
  if (cleanup_backlog_ >= kMaxCleanupBacklog) return;
  ++cleanup_backlog_;
  // A task must be copyable, and is sure to run once.
  cleanup_thread_.async([this, released = context.release()] {
    std::unique_ptr<Context> context(released);
    UseIdleCoresOnly();
    // A context that has served before is likely to be wanted again.
    const std::shared_ptr<const ContextKey> wanted =
        context->busy_ > absl::ZeroDuration() ? context->key_ : nullptr;
    context.reset();
    if (wanted)
      AddIdle(std::make_unique<Context>(registry_, wanted->load_order));
    --cleanup_backlog_;
  });
}

size_t ContextPool::idle_contexts() const {
  const absl::MutexLock lock(&mutex_);
  return idle_.size();
}

void ContextPool::AddIdle(std::unique_ptr<Context> context) {
  // It is destroyed after the lock is released.
  std::unique_ptr<Context> evicted;
  const absl::MutexLock lock(&mutex_);
  idle_.push_front(std::move(context));
  if (idle_.size() > limits_.max_idle_contexts) {
    evicted = std::move(idle_.back());
    idle_.pop_back();
  }
}

}  // namespace canon
