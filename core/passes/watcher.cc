#include "core/passes/watcher.h"

#include <utility>

#include "core/rewrite/match_failure.h"
#include "llvm/Support/SaveAndRestore.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OpDefinition.h"

namespace canon {

// Listens to a rewriter for the length of an attempt, beside its own listener.
class Watcher::Relay final : public mlir::RewriterBase::ForwardingListener {
 public:
  Relay(Watcher& watcher, mlir::OpBuilder& rewriter)
      : ForwardingListener(rewriter.getListener()),
        watcher_(watcher),
        rewriter_(rewriter),
        own_(rewriter.getListener()) {
    rewriter.setListener(this);
  }

  ~Relay() override { rewriter_.setListener(own_); }

  // This is the pattern's reason for declining, if it is a conversion's.
  std::string& reason() { return reason_; }

  void notifyOperationInserted(mlir::Operation* op,
                               mlir::OpBuilder::InsertPoint previous) override {
    watcher_.stepper_.notifyOperationInserted(op, previous);
    ForwardingListener::notifyOperationInserted(op, previous);
  }

  void notifyOperationModified(mlir::Operation* op) override {
    watcher_.edits_.OnModify(op);
    ForwardingListener::notifyOperationModified(op);
  }

  void notifyOperationReplaced(mlir::Operation* op,
                               mlir::Operation* replacement) override {
    watcher_.edits_.OnReplace(op, replacement->getResults());
    ForwardingListener::notifyOperationReplaced(op, replacement);
  }

  void notifyOperationReplaced(mlir::Operation* op,
                               mlir::ValueRange values) override {
    watcher_.edits_.OnReplace(op, values);
    ForwardingListener::notifyOperationReplaced(op, values);
  }

  // This comes before the destructor, while the op is still in its parent.
  void notifyOperationErased(mlir::Operation* op) override {
    watcher_.stepper_.notifyOperationErased(op);
    ForwardingListener::notifyOperationErased(op);
  }

  void notifyMatchFailure(
      mlir::Location location,
      llvm::function_ref<void(mlir::Diagnostic&)> give_reason) override {
    watcher_.stepper_.notifyMatchFailure(location, give_reason);
    if (watcher_.frame_.log != nullptr)
      AppendReason(location, give_reason, reason_);
    ForwardingListener::notifyMatchFailure(location, give_reason);
  }

 private:
  Watcher& watcher_;
  mlir::OpBuilder& rewriter_;
  mlir::OpBuilder::Listener* const own_;
  std::string reason_;
};

Watcher::Watcher(Stepper& stepper, PatternNames& names, const PassRun& pass)
    : stepper_(stepper), names_(names), edits_(stepper, pass) {
  names.Use(/*patterns=*/nullptr, pass.name);
}

void Watcher::Watch(llvm::function_ref<void()> run) {
  {
    const ScopedHooks hooks(this);
    run();
  }
  edits_.Finish();
}

void Watcher::WatchNested(llvm::StringRef name,
                          llvm::function_ref<void()> run) {
  if (edits_.in_attempt()) return run();
  const llvm::StringRef outer = stepper_.pass_name();
  const std::string path = (outer + "/" + name).str();
  edits_.Flush();
  stepper_.set_pass_name(path);
  run();
  edits_.Flush();
  stepper_.set_pass_name(outer);
}

mlir::LogicalResult Watcher::RunDriver(
    Driver driver, const mlir::FrozenRewritePatternSet& patterns, Run run) {
  // An analysis undoes all that it does.
  if (frame_.is_opaque || edits_.in_attempt() || frame_.log != nullptr ||
      driver == Driver::kAnalysisConversion) {
    const llvm::SaveAndRestore opaque(frame_,
                                      Frame{.driver = {}, .is_opaque = true});
    return run();
  }
  std::optional<LegalizationLog> log;
  if (driver != Driver::kGreedy && driver != Driver::kWalk)
    log.emplace(patterns, stepper_.pass_name());
  edits_.Flush();
  const Frame outer =
      std::exchange(frame_, {driver, &patterns, log ? &*log : nullptr});
  names_.Use(&patterns, stepper_.pass_name());
  const auto describe =
      [this](const mlir::Pattern& each) -> const PatternInfo& {
    return names_.Of(each);
  };
  stepper_.Notify(&Observer::OnPatterns, patterns, DescribePattern(describe),
                  stepper_.pass_name());
  if (log) edits_.BeginConversion();

  const mlir::LogicalResult result = run();

  if (log) {
    // A conversion that fails over a cast has committed by then.
    const bool failed_on_op = mlir::failed(result) && log->has_failure();
    conversion_failure_ =
        failed_on_op ? std::optional(log->Explain()) : std::nullopt;
    edits_.EndConversion(/*has_committed=*/!failed_on_op ||
                         driver != Driver::kConversion);
  } else {
    edits_.Flush();
  }
  frame_ = outer;
  names_.Use(outer.patterns, stepper_.pass_name());
  return result;
}

bool Watcher::IsOwnAttempt(mlir::Operation* op) {
  if (frame_.is_opaque || edits_.in_attempt()) return false;
  // After a stop every attempt is vetoed, so that the pass soon ends. A
  // conversion that cannot roll back would take that for a fatal error.
  return edits_.Prepare(op) ||
         (edits_.stopped() &&
          frame_.driver != Driver::kConversionWithoutRollback);
}

mlir::LogicalResult Watcher::MatchAndRewrite(mlir::Operation* op,
                                             mlir::PatternRewriter& rewriter,
                                             const MatchCallbacks& callbacks,
                                             Match run) {
  if (!IsOwnAttempt(op)) return run(callbacks);
  LegalizationLog* const log = frame_.log;
  const bool can_roll_back = frame_.driver == Driver::kConversion;
  const llvm::StringRef op_name = op->getName().getStringRef();
  const PatternInfo* info = nullptr;
  std::optional<Relay> relay;

  const auto refuse = [&](const char* why) {
    if (log != nullptr) log->NoteNotTried(info->name, why);
    return false;
  };
  // MLIR calls neither callback for a pattern whose action was not executed.
  const auto note_skipped = [&] {
    if (!relay) return;
    constexpr char kWhy[] =
        "an action handler, such as a debug counter, skipped it";
    relay.reset();
    stepper_.notifyMatchFailure(op->getLoc(),
                                [&](mlir::Diagnostic& why) { why << kWhy; });
    edits_.End(/*applied=*/false);
    refuse(kWhy);
  };
  const auto can_apply = [&](const mlir::Pattern& pattern) {
    note_skipped();
    info = &names_.Of(pattern);
    const Selection& disabled = stepper_.options().filter.disabled;
    if (!disabled.empty() && disabled.HasPattern(*info, op_name)) {
      stepper_.NoteFiltered(op, info);
      return refuse("it is disabled");
    }
    edits_.Flush();
    if (!edits_.Begin(StepKind::kPattern, op, info))
      return refuse("a recovery left it out");
    if (callbacks.can_apply && !callbacks.can_apply(pattern)) {
      edits_.Cancel();
      return refuse("it is what created this op");
    }
    converter_ = nullptr;
    relay.emplace(*this, rewriter);
    return true;
  };
  const auto on_success = [&](const mlir::Pattern& pattern) {
    relay.reset();
    const int64_t step = stepper_.steps() + 1;
    edits_.End(/*applied=*/true);
    // Here a conversion legalizes the ops that the pattern has created.
    if (!callbacks.on_success || mlir::succeeded(callbacks.on_success(pattern)))
      return mlir::success();
    if (can_roll_back) {
      edits_.RollBack(step);
      if (log->has_failure())
        stepper_.Notify(&Observer::OnIllegalResult, step, log->failed_op());
      log->NoteRolledBack(info->name);
    }
    return mlir::failure();
  };
  const auto on_failure = [&](const mlir::Pattern& pattern) {
    const bool has_declined = relay.has_value();
    if (has_declined && log != nullptr)
      log->NoteDeclined(info->name, std::move(relay->reason()), converter_);
    relay.reset();
    if (callbacks.on_failure) callbacks.on_failure(pattern);
    if (!has_declined) return;
    if (can_roll_back) {
      edits_.Cancel();
    } else {
      edits_.End(/*applied=*/false);
    }
  };

  if (log != nullptr) log->BeginOp();
  const mlir::LogicalResult result = run({can_apply, on_failure, on_success});
  note_skipped();
  if (log != nullptr) log->EndOp(op, stepper_.ids(), mlir::succeeded(result));
  return result;
}

bool Watcher::BeginFold(mlir::Operation* op) {
  if (stepper_.options().filter.AllowsFold(op->getName().getStringRef()))
    return edits_.Begin(StepKind::kFold, op);
  stepper_.NoteFiltered(op, /*pattern=*/nullptr);
  return false;
}

mlir::LogicalResult Watcher::Fold(
    mlir::Operation* op,
    const llvm::SmallVectorImpl<mlir::OpFoldResult>& results, Run run) {
  // Folding a constant is how its value is read, and folding an op that was
  // just built is part of building it.
  const bool is_greedy = frame_.driver == Driver::kGreedy;
  if (op->hasTrait<mlir::OpTrait::ConstantLike>() ||
      (!is_greedy && !stepper_.ids().Find(op)) || !IsOwnAttempt(op))
    return run();
  if (!BeginFold(op)) return mlir::failure();
  const mlir::LogicalResult result = run();
  if (mlir::failed(result) || !is_greedy) {
    // An analysis may fold just to see, so what follows is the pass's own edit.
    if (mlir::succeeded(result)) stepper_.Notify(&Observer::OnEvaluatedFold);
    edits_.End(/*applied=*/false);
  } else if (results.empty()) {
    edits_.OnModify(op);
    edits_.End(/*applied=*/true);
  } else {
    edits_.AwaitErasure(op);
  }
  return result;
}

mlir::LogicalResult Watcher::FoldToValues(
    mlir::Operation* op, const llvm::SmallVectorImpl<mlir::Value>& results,
    Run run) {
  if (frame_.log == nullptr || !IsOwnAttempt(op)) return run();
  if (!BeginFold(op)) return mlir::failure();
  const mlir::LogicalResult result = run();
  if (mlir::succeeded(result) && results.empty()) {
    edits_.OnModify(op);
  } else if (mlir::succeeded(result)) {
    OnConversionReplace(op, results);
  }
  edits_.End(mlir::succeeded(result));
  return result;
}

bool Watcher::ConfirmDead(mlir::Operation* op) {
  if (frame_.driver != Driver::kGreedy || !IsOwnAttempt(op)) return true;
  if (!edits_.Begin(StepKind::kDeadOp, op)) return false;
  edits_.AwaitErasure(op);
  return true;
}

bool Watcher::UnifyConstant(mlir::Operation* op,
                            llvm::function_ref<bool()> run) {
  if (frame_.driver != Driver::kGreedy || !IsOwnAttempt(op)) return run();
  if (!edits_.Begin(StepKind::kConstantMerge, op)) return true;
  mlir::Block* const block = op->getBlock();
  mlir::Operation* const previous = op->getPrevNode();
  edits_.AwaitErasure(op);
  if (!run()) return false;
  edits_.Flush();
  // Whether MLIR merges or hoists is known only afterwards.
  if ((op->getBlock() != block || op->getPrevNode() != previous) &&
      edits_.Begin(StepKind::kConstantHoist, op)) {
    stepper_.notifyOperationInserted(op, {block, block->end()});
    edits_.End(/*applied=*/true);
  }
  return true;
}

mlir::LogicalResult Watcher::SimplifyRegions(mlir::Operation* owner,
                                             bool only_unreachable_blocks,
                                             mlir::RewriterBase& rewriter,
                                             Run run) {
  if (frame_.driver != Driver::kGreedy || owner == nullptr ||
      !IsOwnAttempt(owner))
    return run();
  if (!edits_.Begin(only_unreachable_blocks ? StepKind::kUnreachableBlocks
                                            : StepKind::kRegionSimplify,
                    owner))
    return mlir::failure();
  std::optional<Relay> relay(std::in_place, *this, rewriter);
  const mlir::LogicalResult result = run();
  relay.reset();
  edits_.End(mlir::succeeded(result));
  return result;
}

void Watcher::OnConversionReplace(mlir::Operation* op,
                                  mlir::ValueRange values) {
  if (!IsConverting()) return;
  edits_.OnReplace(op, values);
  edits_.EraseLater(op);
}

void Watcher::OnConversionErase(mlir::Operation* op) {
  if (IsConverting()) edits_.EraseLater(op);
}

void Watcher::OnConversionModify(mlir::Operation* op) {
  if (IsConverting()) edits_.OnModify(op);
}

}  // namespace canon
