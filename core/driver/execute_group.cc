#include "core/driver/execute_group.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>
#include "core/driver/execute.h"
#include "core/driver/parallel_strategy.h"
#include "core/driver/run_module.h"
#include "core/groups/affine_structures.h"
#include "core/groups/merge_groups.h"
#include "core/groups/outputs.h"
#include "core/hooks/hooks.h"
#include "core/parallel/functions.h"
#include "core/trace/compression.h"
#include "core/trace/step_names.h"
#include "llvm/ADT/SetVector.h"
#include "mlir/IR/SymbolTable.h"
#include "support/status_macros.h"

namespace canon {
namespace {

llvm::StringRef SymbolOf(mlir::Operation* op) {
  const auto name = op->getAttrOfType<mlir::StringAttr>(
      mlir::SymbolTable::getSymbolAttrName());
  return name ? name.getValue() : "";
}

uint32_t CountOps(llvm::ArrayRef<mlir::Operation*> roots) {
  uint32_t count = 0;
  for (mlir::Operation* root : roots)
    root->walk([&](mlir::Operation*) { ++count; });
  return count;
}

// Rewrites and prints only the group's own ops, and checks that the module is
// what its outline has promised.
class GroupStrategy final : public Strategy {
 public:
  GroupStrategy(CompilerInstance& compiler, const Job& job,
                const record::Group& group, const Environment& environment,
                Context& context, Tracer* tracer, const std::string& printed)
      : compiler_(compiler),
        job_(job),
        group_(group),
        environment_(environment),
        tracer_(tracer),
        printed_(printed),
        dialect_count_(context.mlir().getLoadedDialects().size()) {}

  // Returns whether it failed only because the module does not suit groups.
  // Any other failure needs the serial path.
  bool is_unsuited() const { return is_unsuited_; }
  const std::vector<std::string>& dialects() const { return dialects_; }
  record::GroupOutput& output() { return output_; }
  // For a pipeline it has no spans.
  RewrittenFunctions& rewritten() { return rewritten_; }

  ModuleResult VerifyInput(mlir::ModuleOp module, Phase verify) override {
    is_unsuited_ =
        !IsOk(verify()) || !FindOwnOps(module) || !NoteDialects(module);
    if (is_unsuited_) return RetrySerially();
    // The ids of the own ops must follow one another, up to the last input op.
    for (mlir::Operation* op : others_) op->moveBefore(own_.front());
    if (job_.pipeline) {
      rewritten_.layout = {.outer_ops = 1 + CountOps(others_.getArrayRef()),
                           .inputs = CountOps(own_)};
      attributes_ = AttributesOf(module);
    }
    return v1::OUTCOME_OK;
  }

  // Whether some group uses each dialect is known only when all are done.
  bool Confirms(const DialectLoadOrder&, mlir::ModuleOp) override {
    return true;
  }

  bool Admits(const PassRun& pass) override {
    // The lines of a group's text are not the module's.
    is_unsuited_ |= pass.may_read_locations;
    mlir::Operation* top = pass.op;
    while (top->getParentOp()->getParentOp() != nullptr)
      top = top->getParentOp();
    return !is_unsuited_ && !others_.contains(top);
  }

  std::optional<RewriteResult> Canonicalize(
      mlir::ModuleOp module, PatternSet& patterns, Numbering& numbering,
      llvm::function_ref<RewriteResult()>) override {
    is_unsuited_ = !HasIndependentOps(module, patterns);
    if (is_unsuited_) return std::nullopt;
    const ThreadPool one_thread(compiler_.helpers(), 1);
    environment_.progress.BeginParallelWork(ByFunctionLimit(job_));
    std::optional<RewrittenFunctions> result =
        RewriteByFunction(module, own_,
                          {patterns, job_.rewrite, one_thread,
                           ByFunctionPoll(environment_), tracer_},
                          numbering);
    environment_.progress.EndParallelWork();
    if (!result) return std::nullopt;
    rewritten_ = *std::move(result);
    return RewriteResult();
  }

  ModuleResult VerifyAndPrint(mlir::ModuleOp module, Phase verify,
                              Phase print) override {
    // Other groups would not learn of a new symbol, or of a new signature.
    is_unsuited_ |= job_.pipeline && attributes_ != AttributesOf(module);
    if (is_unsuited_ || !IsOk(verify())) return RetrySerially();
    // The tracer still looks at these ops, so they end after the printing.
    mlir::Block hidden;
    for (mlir::Operation* op : others_) op->moveBefore(&hidden, hidden.end());
    if (!IsOk(print())) return RetrySerially();
    std::optional<record::GroupOutput> output = SplitOutput(printed_);
    // The text of an opaque attribute may look like an alias.
    is_unsuited_ = !output || (has_opaque_ && !output->aliases().empty()) ||
                   !AddAffineStructures(module, *output);
    if (is_unsuited_) return RetrySerially();
    output_ = *std::move(output);
    return v1::OUTCOME_OK;
  }

 private:
  using Attributes =
      std::vector<std::pair<mlir::Operation*, mlir::DictionaryAttr>>;

  static Attributes AttributesOf(mlir::ModuleOp module) {
    Attributes found = {{module, module->getAttrDictionary()}};
    for (mlir::Operation& op : module)
      found.emplace_back(&op, op.getAttrDictionary());
    return found;
  }

  bool FindOwnOps(mlir::ModuleOp module) {
    const std::vector<mlir::Operation*> ops = TopLevelOps(module);
    if (ops.size() != group_.ops()) return false;
    const auto first = ops.begin() + group_.first();
    const auto end = first + group_.symbols_size();
    own_.assign(first, end);
    others_.insert(ops.begin(), first);
    others_.insert(end, ops.end());
    return llvm::equal(llvm::map_range(own_, SymbolOf), group_.symbols());
  }

  bool NoteDialects(mlir::ModuleOp module) {
    const DialectUsage usage = FindDialectUsage(module);
    for (const mlir::Dialect* each : usage.dialects)
      dialects_.push_back(each->getNamespace().str());
    has_opaque_ = usage.has_opaque;
    mlir::MLIRContext& context = *module.getContext();
    return !usage.has_mutable &&
           context.getLoadedDialects().size() == dialect_count_ &&
           compiler_.HasOnlyFunctionLocalDialects(context);
  }

  CompilerInstance& compiler_;
  const Job& job_;
  const record::Group& group_;
  const Environment& environment_;
  Tracer* const tracer_;
  const std::string& printed_;
  const size_t dialect_count_;

  // A text that does not parse may have been cut in the wrong place.
  bool is_unsuited_ = true;
  std::vector<mlir::Operation*> own_;
  llvm::SetVector<mlir::Operation*> others_;
  std::vector<std::string> dialects_;
  bool has_opaque_ = false;
  Attributes attributes_;
  RewrittenFunctions rewritten_;
  record::GroupOutput output_;
};

// Returns whether the trace holds wherever the group is in its module.
bool CompleteTrace(const Job& job, Recording& recording) {
  const record::Run& run = recording.packer.run();
  recording.tracer.Finish();
  return !recording.tracer.recorder().guessed_origins() &&
         run.ops(0).head() == 0 &&
         !llvm::is_contained(run.strings(), job.input.location_name);
}

// It takes the recorded run apart.
absl::Status Pack(Recording& recording, record::GroupResult& result) {
  record::Run& run = recording.packer.run();
  record::PackedRun& packed = *result.mutable_packed();
  CANON_ASSIGN_OR_RETURN(*packed.mutable_usage(), recording.tracer.PackUsage());
  for (const auto& [pattern, steps] : CountPatterns(run))
    (*packed.mutable_patterns())[pattern] = steps;
  run.clear_output_text();
  auto& outer =
      *google::protobuf::Arena::CreateMessage<record::Run>(run.GetArena());
  record::GroupTrace& trace = *outer.add_groups() = result.layout();
  trace.mutable_run()->Swap(&run);
  CANON_ASSIGN_OR_RETURN(*packed.mutable_blob(), Compress(outer));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<GroupExecutionResult> ExecuteGroup(
    CompilerInstance& compiler, const Job& job, const record::Group& group,
    const Environment& environment) {
  record::GroupResult unsuited;
  if (job.pipeline && !HooksAreInstalled()) return unsuited;
  environment.progress.Reset();
  const DialectLoadOrder load_order(group.load_order().begin(),
                                    group.load_order().end());
  ContextPool& contexts = compiler.contexts();
  std::unique_ptr<Context> context = job.MayReuseContext()
                                         ? contexts.TakeFor(load_order)
                                         : contexts.TakeBlank(load_order);

  std::optional<Recording> recording;
  Tracer* const tracer = job.trace.enabled
                             ? &recording.emplace(job, SnapshotRequest()).tracer
                             : nullptr;
  const Source source(job.input.bytes);
  const record::Plan plan;
  Diagnostics diagnostics(source, job.input.name);
  v1::CanonicalizeResponse response;
  Printout printout(environment.console, response, diagnostics);
  std::string printed;
  GroupStrategy strategy(compiler, job, group, environment, *context, tracer,
                         printed);
  ModuleRunner runner(job, plan, source, environment, strategy, tracer,
                      diagnostics, printout);
  if (!IsOk(runner.RunModule(*context, source.contents(), /*index=*/0,
                             printed))) {
    contexts.Discard(std::move(context));
    if (strategy.is_unsuited()) return unsuited;
    return RetrySerially();
  }
  response.set_outcome(v1::OUTCOME_OK);
  runner.Summarize(response);
  const Numbering& numbering = runner.transformer().numbering();
  contexts.Return(std::move(context), runner.timer().Total());
  printout.Collect();
  if (diagnostics.size() > 0 || !response.printed().empty() ||
      !response.summary().converged())
    return RetrySerially();

  if (recording && !CompleteTrace(job, *recording)) return unsuited;
  auto& [iterations, layout] = strategy.rewritten();
  if (job.pipeline) {
    layout.spans.push_back(
        {.end = {.steps = static_cast<uint32_t>(numbering.steps),
                 .ops = numbering.ops,
                 .nodes = recording ? static_cast<uint32_t>(
                                          recording->packer.run().nodes_size())
                                    : 0}});
  }
  record::GroupResult result;
  *result.mutable_output() = std::move(strategy.output());
  result.mutable_dialects()->Add(strategy.dialects().begin(),
                                 strategy.dialects().end());
  *result.mutable_summary() = response.summary();
  result.mutable_changing_iterations()->Add(iterations.changing.begin(),
                                            iterations.changing.end());
  result.set_last_busy_iteration(iterations.last_busy);
  *result.mutable_layout() = ToRecord(layout);
  if (recording) CANON_RETURN_IF_ERROR(Pack(*recording, result));
  return result;
}

}  // namespace canon
