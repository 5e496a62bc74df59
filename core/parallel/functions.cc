#include "core/parallel/functions.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "core/recovery/cycle_guard.h"
#include "core/recovery/step_verifier.h"
#include "core/rewrite/interrupter.h"
#include "core/rewrite/stepper.h"
#include "mlir/IR/SymbolTable.h"

namespace canon {
namespace {

// These are the parts of an iteration, in order.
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

// Divides a function's steps into spans, and notes what only the serial path
// handles.
class SpanObserver final : public Observer {
 public:
  explicit SpanObserver(FunctionTrace& trace) : trace_(trace) {}

  bool met_refusal() const { return met_refusal_; }
  int64_t last_busy_iteration() const { return last_busy_iteration_; }

  // Returns whether the last attempts saw the function as it is now, and so
  // would do nothing again.
  bool IsSettled(int64_t iteration) const {
    return last_rewriting_iteration_ < iteration;
  }

  void BeforeRewrite(mlir::Operation*, OpIds& ids) override {
    ids_ = &ids;
    trace_.inputs = ids.next();
  }

  Verdict BeforeAttempt(const Attempt& attempt) override {
    const Sweep sweep = SweepOf(attempt.key.kind);
    const int64_t order = attempt.iteration * kSweeps + sweep;
    if (trace_.spans.empty() || trace_.spans.back().order != order) {
      CloseSpan();
      trace_.spans.push_back(
          {.order = order,
           .is_module_wide = sweep == kUnreachable || sweep == kSimplifying,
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
            .nodes = trace_.run
                         ? static_cast<uint32_t>(trace_.run->nodes_size())
                         : 0};
  }

  void CloseSpan() {
    if (!trace_.spans.empty()) trace_.spans.back().end = Now();
  }

  FunctionTrace& trace_;
  OpIds* ids_ = nullptr;
  uint32_t steps_ = 0;
  int64_t last_busy_iteration_ = 0;
  int64_t last_rewriting_iteration_ = 0;
  bool met_refusal_ = false;
};

bool Folds(mlir::Operation* op) {
  llvm::SmallVector<mlir::OpFoldResult> results;
  return mlir::succeeded(op->fold(results));
}

bool RewriteFunction(mlir::Operation* function, const ByFunction& how,
                     FunctionTrace& trace, Iterations& iterations,
                     UsageLog& usage) {
  Interrupter interrupter(how.interruption);
  if (!interrupter.Poll().ok() || Folds(function)) return false;
  std::optional<StringTable> strings;
  std::optional<Recorder> recorder;
  if (how.tracer != nullptr) {
    Recorder& whole = how.tracer->recorder();
    trace.run = google::protobuf::Arena::CreateMessage<record::Run>(
        whole.run().GetArena());
    recorder.emplace(*trace.run, strings.emplace(*trace.run), whole.options());
  }
  SpanObserver spans(trace);
  CycleGuard cycles(how.options);
  ProgressMarker unread;
  StepVerifier verifier(unread, /*search=*/nullptr, /*write=*/nullptr);
  llvm::SmallVector<Observer*> observers = {&interrupter, &spans, &cycles,
                                            &verifier};
  if (recorder) observers.append({&*recorder, &usage});
  {
    Numbering numbering;
    Stepper stepper(function, how.options, numbering, observers);
    for (int64_t iteration = 1; iteration <= how.options.max_iterations;
         ++iteration) {
      if (Iterate(stepper, function, how.patterns, how.options, iteration))
        iterations.changing.push_back(iteration);
      if (stepper.stopped() || stepper.reached_outside()) return false;
      if (spans.IsSettled(iteration)) break;
    }
  }
  iterations.last_busy = spans.last_busy_iteration();
  if (recorder) {
    // The module's recorder would have guessed among all functions.
    if (recorder->guessed_origins()) return false;
    trace.output_ops = std::move(recorder->output_ops());
  }
  return !spans.met_refusal() && !verifier.invalid_element() &&
         !Folds(function);
}

}  // namespace

void Iterations::Add(const Iterations& other) {
  for (const int64_t each : other.changing) {
    if (!llvm::is_contained(changing, each)) changing.push_back(each);
  }
  last_busy = std::max(last_busy, other.last_busy);
}

std::optional<RewriteResult> Iterations::Conclude(
    int64_t max_iterations) const {
  RewriteResult result = {.iterations = 1};
  while (result.iterations < max_iterations &&
         llvm::is_contained(changing, result.iterations))
    ++result.iterations;
  if (last_busy > result.iterations) return std::nullopt;
  result.ran_out_of_iterations =
      llvm::is_contained(changing, result.iterations);
  if (result.ran_out_of_iterations) result.ending = Ending::kMaxIterations;
  return result;
}

std::vector<mlir::Operation*> TopLevelOps(mlir::ModuleOp module) {
  const auto ops = llvm::make_pointer_range(*module.getBody());
  return {ops.begin(), ops.end()};
}

int64_t CountFunctions(mlir::ModuleOp module) {
  return llvm::count_if(
      module.getBodyRegion().getOps(), [](mlir::Operation& op) {
        return op.getNumRegions() > 0 && !op.getRegion(0).empty();
      });
}

bool AllowsRewritingByFunction(const RewriteOptions& options) {
  return options.top_down && options.max_iterations != 0 &&
         options.max_num_rewrites == kNoLimit &&
         options.stop_after_step == kNoLimit &&
         !options.cse_between_iterations &&
         options.region_simplify != RegionSimplify::kAggressive;
}

bool HasIndependentOps(mlir::ModuleOp module, PatternSet& patterns) {
  return llvm::all_of(*module.getBody(), [&](mlir::Operation& op) {
    // A symbol is never dead code.
    return llvm::isa<mlir::SymbolOpInterface>(op) &&
           op.getNumOperands() + op.getNumResults() == 0 &&
           (op.getNumRegions() == 0 ||
            op.hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()) &&
           !patterns.HasPatternsFor(op.getName());
  });
}

std::optional<RewrittenFunctions> RewriteByFunction(
    mlir::ModuleOp module, llvm::ArrayRef<mlir::Operation*> functions,
    const ByFunction& how, Numbering& numbering) {
  const std::vector<mlir::Operation*> before = TopLevelOps(module);
  std::vector<FunctionTrace> traces(functions.size());
  std::vector<Iterations> iterations(functions.size());
  std::mutex usage_mutex;
  const auto rewrite = [&](size_t index) {
    UsageLog usage;
    if (!RewriteFunction(functions[index], how, traces[index],
                         iterations[index], usage))
      return false;
    const std::scoped_lock lock(usage_mutex);
    if (how.tracer != nullptr) how.tracer->usage().MergeFrom(usage);
    return true;
  };
  if (!how.threads.All(functions.size(), rewrite) ||
      before != TopLevelOps(module)) {
    return std::nullopt;
  }
  RewrittenFunctions result = {.iterations = {}, .layout = PlaceTraces(traces)};
  for (const Iterations& each : iterations) result.iterations.Add(each);
  const Counts total = TotalOf(result.layout);
  numbering = {.steps = total.steps, .ops = total.ops};
  if (how.tracer != nullptr) {
    Recorder* const recorder = &how.tracer->recorder();
    recorder->RecordRootAlone(module);
    MergeTraces(traces, total, &how.threads, recorder->run(),
                recorder->strings());
    for (const FunctionTrace& trace : traces)
      llvm::append_range(recorder->output_ops(), trace.output_ops);
  }
  return result;
}

}  // namespace canon
