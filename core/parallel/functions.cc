#include "core/parallel/functions.h"

#include <algorithm>
#include <vector>

#include "core/recovery/auditor.h"
#include "core/recovery/cycle_guard.h"
#include "core/rewrite/interrupter.h"
#include "core/rewrite/stepper.h"
#include "core/trace/splice.h"
#include "mlir/IR/SymbolTable.h"

namespace canon {
namespace {

// The parts of an iteration, in order.
enum Sweep : uint8_t {
  kSeeding,
  kUnreachable,
  kDraining,
  kSimplifying,
  kSweeps
};

Sweep SweepOf(StepKind kind) {
  switch (kind) {
    case StepKind::kConstantMerge:
    case StepKind::kConstantHoist:
      return kSeeding;
    case StepKind::kUnreachableBlocks:
      return kUnreachable;
    case StepKind::kRegionSimplify:
      return kSimplifying;
    default:
      return kDraining;
  }
}

// Divides a function's steps into spans, and notes what only the plain way
// handles.
class SpanMarker final : public Observer {
 public:
  explicit SpanMarker(Part& part) : part_(part) {}

  bool met_refusal() const { return met_refusal_; }
  int64_t last_busy_iteration() const { return last_busy_iteration_; }

  // Whether the last attempts saw the function as it is now, and so would do
  // nothing again.
  bool IsSettled(int64_t iteration) const {
    return last_rewriting_iteration_ < iteration;
  }

  void BeforeRewrite(mlir::Operation*, OpIds& ids) override {
    ids_ = &ids;
    part_.inputs = ids.next();
  }

  Verdict BeforeAttempt(const Attempt& attempt) override {
    const Sweep sweep = SweepOf(attempt.key.kind);
    const int64_t turn = attempt.iteration * kSweeps + sweep;
    if (part_.spans.empty() || part_.spans.back().turn != turn) {
      CloseSpan();
      part_.spans.push_back(
          {.turn = turn,
           .is_shared = sweep == kUnreachable || sweep == kSimplifying,
           .begin = Now()});
    }
    return Verdict::kProceed;
  }

  void OnRefusedFold(const Attempt&, const std::string&) override {
    met_refusal_ = true;
  }

  void AfterAttempt(const Attempt& attempt, bool is_step) override {
    if (!is_step) return;
    ++steps_;
    last_busy_iteration_ = attempt.iteration;
    if (SweepOf(attempt.key.kind) != kSeeding)
      last_rewriting_iteration_ = attempt.iteration;
  }

  void AfterRewrite(mlir::Operation*) override { CloseSpan(); }

 private:
  Counts Now() const {
    return {.steps = steps_,
            .ops = ids_->next(),
            .nodes =
                part_.run ? static_cast<uint32_t>(part_.run->nodes_size()) : 0};
  }

  void CloseSpan() {
    if (!part_.spans.empty()) part_.spans.back().end = Now();
  }

  Part& part_;
  OpIds* ids_ = nullptr;
  uint32_t steps_ = 0;
  int64_t last_busy_iteration_ = 0;
  int64_t last_rewriting_iteration_ = 0;
  bool met_refusal_ = false;
};

struct Iterations {
  // Those that asked for another.
  llvm::SmallVector<int64_t, 4> changing;
  int64_t last_busy = 0;
};

bool Folds(mlir::Operation* op) {
  llvm::SmallVector<mlir::OpFoldResult> results;
  return mlir::succeeded(op->fold(results));
}

bool RewriteFunction(mlir::Operation* function, const ByFunction& how,
                     Part& part, Iterations& iterations) {
  Interrupter interrupter(how.interruption);
  if (!interrupter.Poll().ok() || Folds(function)) return false;
  std::optional<PartRecorder> recorder;
  if (how.tracer != nullptr) how.tracer->BeginPart(part, recorder);
  SpanMarker marker(part);
  CycleGuard cycles(how.options);
  Beacon unwatched;
  Auditor auditor(unwatched, /*search=*/nullptr, /*write=*/nullptr);
  llvm::SmallVector<Observer*> observers = {&interrupter, &marker, &cycles,
                                            &auditor};
  if (recorder) observers.push_back(&recorder->recorder);
  {
    Numbering numbering;
    Stepper stepper(function, how.options, numbering, observers);
    for (int64_t iteration = 1; iteration <= how.options.max_iterations;
         ++iteration) {
      if (Iterate(stepper, function, how.patterns, how.options, iteration))
        iterations.changing.push_back(iteration);
      if (stepper.stopped() || stepper.reached_outside()) return false;
      if (marker.IsSettled(iteration)) break;
    }
  }
  iterations.last_busy = marker.last_busy_iteration();
  return !marker.met_refusal() && !auditor.found_flaw() && !Folds(function) &&
         (!recorder || recorder->IsExact());
}

// The module goes on for as long as any function asks for it. Returns nothing
// if one went further.
std::optional<RewriteResult> Combine(llvm::ArrayRef<Iterations> functions,
                                     int64_t max_iterations) {
  llvm::DenseSet<int64_t> changing;
  int64_t last_busy = 0;
  for (const Iterations& each : functions) {
    changing.insert_range(each.changing);
    last_busy = std::max(last_busy, each.last_busy);
  }
  RewriteResult result = {.iterations = 1};
  while (result.iterations < max_iterations &&
         changing.contains(result.iterations))
    ++result.iterations;
  if (last_busy > result.iterations) return std::nullopt;
  result.ran_out_of_iterations = changing.contains(result.iterations);
  if (result.ran_out_of_iterations) result.ending = Ending::kMaxIterations;
  return result;
}

}  // namespace

int64_t CountFunctions(mlir::ModuleOp module) {
  return llvm::count_if(
      module.getBodyRegion().getOps(), [](mlir::Operation& op) {
        return op.getNumRegions() > 0 && !op.getRegion(0).empty();
      });
}

bool CanRewriteByFunction(mlir::ModuleOp module, PatternSet& patterns,
                          const RewriteOptions& options) {
  if (!options.top_down || options.max_iterations == 0 ||
      options.max_num_rewrites != kNoLimit ||
      options.stop_after_step != kNoLimit || options.cse_between_iterations ||
      options.region_simplify == RegionSimplify::kAggressive) {
    return false;
  }
  for (mlir::Operation& op : *module.getBody()) {
    // A symbol is never dead code.
    if (!llvm::isa<mlir::SymbolOpInterface>(op) ||
        op.getNumOperands() + op.getNumResults() > 0 ||
        (op.getNumRegions() > 0 &&
         !op.hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()) ||
        patterns.HasPatternsFor(op.getName())) {
      return false;
    }
  }
  return CountFunctions(module) > 1;
}

std::optional<RewriteResult> RewriteByFunction(mlir::ModuleOp module,
                                               const ByFunction& how,
                                               Numbering& numbering) {
  const auto functions =
      llvm::to_vector(llvm::make_pointer_range(*module.getBody()));
  std::vector<Part> parts(functions.size());
  std::vector<Iterations> iterations(functions.size());
  if (!how.crew.All(functions.size(),
                    [&](size_t index) {
                      return RewriteFunction(functions[index], how,
                                             parts[index], iterations[index]);
                    }) ||
      !llvm::equal(functions, llvm::make_pointer_range(*module.getBody()))) {
    return std::nullopt;
  }
  const Counts total = PlaceParts(parts);
  numbering = {.steps = total.steps, .ops = total.ops};
  if (how.tracer != nullptr &&
      !how.tracer->JoinParts(module, parts, total, how.crew))
    return std::nullopt;
  return Combine(iterations, how.options.max_iterations);
}

}  // namespace canon
