#include "core/rewrite/rewrite.h"

#include "core/rewrite/constants.h"
#include "core/rewrite/fold.h"
#include "core/rewrite/worklist.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/RegionUtils.h"

namespace canon {
namespace {

// Only such a region can have an unreachable block, or lose a block's argument.
bool HasBranches(mlir::Region& region) {
  return !region.empty() && !region.hasOneBlock();
}

size_t CountBlockArguments(llvm::ArrayRef<mlir::Region*> regions) {
  size_t count = 0;
  for (mlir::Region* region : regions) {
    for (mlir::Block& block : *region) count += block.getNumArguments();
  }
  return count;
}

class Driver {
 public:
  Driver(Stepper& stepper, mlir::Operation* root, PatternSet& patterns,
         const RewriteOptions& options)
      : root_(root),
        patterns_(patterns),
        options_(options),
        worklist_(root, root == stepper.root() ? stepper.ids().size() : 0),
        stepper_(stepper) {
    stepper_.set_worklist(&worklist_);
    const auto describe = [&](const mlir::Pattern& each) -> const PatternInfo& {
      return patterns.Info(each);
    };
    stepper_.Notify(&Observer::OnPatterns, patterns.frozen(),
                    DescribePattern(describe), stepper.pass_name());
  }

  ~Driver() {
    stepper_.set_worklist(nullptr);
    stepper_.set_iteration(0);
  }

  RewriteResult Run();

  // This and the next few return whether they call for another iteration.
  bool Iterate(int64_t iteration);

 private:
  bool Drain();
  bool EraseUnreachableBlocks();
  bool SimplifyRegions();
  bool EliminateCommonSubexpressions();
  bool EraseIfDead(mlir::Operation* op);
  bool TryFold(mlir::Operation* op);
  bool TryPatterns(mlir::Operation* op);

  // Fills the worklist, unifying constants on the way. Moving constants alone
  // does not call for another iteration.
  void Seed();

  mlir::PatternRewriter& rewriter() { return stepper_.rewriter(); }

  mlir::Operation* const root_;
  PatternSet& patterns_;
  const RewriteOptions& options_;
  Worklist worklist_;
  Stepper& stepper_;
  bool out_of_rewrites_ = false;
  bool seeded_branches_ = false;
};

RewriteResult Driver::Run() {
  RewriteResult result;
  bool changed = false;
  while (result.iterations < options_.max_iterations) {
    const int64_t steps = stepper_.steps();
    changed = Iterate(++result.iterations);
    if (const std::optional<Ending> stopped = stepper_.stopped()) {
      result.ending = *stopped;
      return result;
    }
    result.is_settled = !changed && stepper_.steps() == steps;
    if (!changed) break;
  }
  result.ran_out_of_iterations = changed;
  if (out_of_rewrites_) {
    result.ending = Ending::kMaxNumRewrites;
  } else if (changed || result.iterations == 0) {
    result.ending = Ending::kMaxIterations;
  }
  return result;
}

bool Driver::Iterate(int64_t iteration) {
  stepper_.set_iteration(iteration);
  Seed();
  // In an unreachable block an op can use its own result, which folders and
  // patterns do not expect.
  bool changed = EraseUnreachableBlocks();
  changed |= Drain();
  changed |= SimplifyRegions();
  changed |= EliminateCommonSubexpressions();
  return changed;
}

void Driver::Seed() {
  worklist_.Clear();
  ConstantUnifier constants(stepper_, options_.locations);
  seeded_branches_ = llvm::any_of(root_->getRegions(), HasBranches);
  const auto visit = [&](mlir::Operation* op) {
    if (options_.cse_constants && constants.Visit(op)) {
      return mlir::WalkResult::skip();
    }
    worklist_.Seed(op);
    seeded_branches_ |= llvm::any_of(op->getRegions(), HasBranches);
    return mlir::WalkResult::advance();
  };
  for (mlir::Region& region : root_->getRegions()) {
    if (options_.top_down) {
      region.walk<mlir::WalkOrder::PreOrder>(visit);
    } else {
      region.walk<mlir::WalkOrder::PostOrder>(visit);
    }
  }
  if (options_.top_down) worklist_.Reverse();
}

bool Driver::Drain() {
  bool changed = false;
  int64_t rewrites = 0;
  while (!worklist_.empty() && rewrites < options_.max_num_rewrites &&
         !stepper_.stopped()) {
    mlir::Operation* op = worklist_.Pop();
    if (EraseIfDead(op) || TryFold(op)) {
      changed = true;
    } else if (TryPatterns(op)) {
      changed = true;
      ++rewrites;
    }
  }
  out_of_rewrites_ = !worklist_.empty();
  return changed;
}

bool Driver::EraseIfDead(mlir::Operation* op) {
  return mlir::isOpTriviallyDead(op) &&
         stepper_.MakeAttempt(StepKind::kDeadOp, op, [&] {
           rewriter().eraseOp(op);
           return true;
         });
}

bool Driver::TryFold(mlir::Operation* op) {
  // A constant folds to itself, and would be rebuilt forever.
  if (op->hasTrait<mlir::OpTrait::ConstantLike>()) return false;
  if (!options_.fold ||
      !options_.filter.AllowsFold(op->getName().getStringRef())) {
    stepper_.NoteFiltered(op, /*pattern=*/nullptr);
    return false;
  }
  return stepper_.MakeAttempt(StepKind::kFold, op, [&] {
    const FoldResult result = Fold(op, rewriter());
    if (!result.refusal.empty()) stepper_.NoteRefusedFold(result.refusal);
    return result.folded;
  });
}

bool Driver::TryPatterns(mlir::Operation* op) {
  const llvm::StringRef op_name = op->getName().getStringRef();
  const auto can_apply = [&](const mlir::Pattern& pattern) {
    const PatternInfo& info = patterns_.Info(pattern);
    if (options_.filter.AllowsPattern(info, op_name))
      return stepper_.Begin(StepKind::kPattern, op, &info);
    stepper_.NoteFiltered(op, &info);
    return false;
  };
  const auto on_failure = [&](const mlir::Pattern&) {
    stepper_.End(/*applied=*/false);
  };
  const auto on_success = [&](const mlir::Pattern&) {
    stepper_.End(/*applied=*/true);
    return mlir::success();
  };
  return mlir::succeeded(patterns_.applicator().matchAndRewrite(
      op, rewriter(), can_apply, on_failure, on_success));
}

bool Driver::EraseUnreachableBlocks() {
  return stepper_.MakeAttempt(StepKind::kUnreachableBlocks, root_, [&] {
    return seeded_branches_ && mlir::succeeded(mlir::eraseUnreachableBlocks(
                                   rewriter(), root_->getRegions()));
  });
}

bool Driver::SimplifyRegions() {
  if (options_.region_simplify == RegionSimplify::kDisabled) return false;
  return stepper_.MakeAttempt(StepKind::kRegionSimplify, root_, [&] {
    const bool merge_blocks =
        options_.region_simplify == RegionSimplify::kAggressive;
    llvm::SmallVector<mlir::Region*> branching;
    root_->walk([&](mlir::Region* region) {
      if (HasBranches(*region)) branching.push_back(region);
    });
    const size_t arguments = CountBlockArguments(branching);
    if (mlir::succeeded(mlir::simplifyRegions(rewriter(), root_->getRegions(),
                                              merge_blocks))) {
      return true;
    }
    // MLIR drops dead block arguments and still reports that it did nothing.
    if (CountBlockArguments(branching) != arguments)
      stepper_.NoteSilentChange();
    return false;
  });
}

bool Driver::EliminateCommonSubexpressions() {
  if (!options_.cse_between_iterations) return false;
  return stepper_.MakeAttempt(StepKind::kCse, root_, [&] {
    mlir::DominanceInfo dominance;
    bool changed = false;
    mlir::eliminateCommonSubExpressions(rewriter(), dominance, root_, &changed);
    return changed;
  });
}

}  // namespace

RewriteResult Rewrite(mlir::Operation* root, PatternSet& patterns,
                      const RewriteOptions& options, Numbering& numbering,
                      llvm::ArrayRef<Observer*> observers) {
  Stepper stepper(root, options, numbering, observers);
  return Rewrite(stepper, root, patterns, options);
}

RewriteResult Rewrite(Stepper& stepper, mlir::Operation* root,
                      PatternSet& patterns, const RewriteOptions& options) {
  return Driver(stepper, root, patterns, options).Run();
}

bool Iterate(Stepper& stepper, mlir::Operation* root, PatternSet& patterns,
             const RewriteOptions& options, int64_t iteration) {
  return Driver(stepper, root, patterns, options).Iterate(iteration);
}

}  // namespace canon
