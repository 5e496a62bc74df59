#include "core/check/checker.h"

#include <algorithm>
#include <utility>

#include "core/check/conversion_step.h"
#include "core/check/functions.h"
#include "core/check/lost_attributes.h"
#include "core/hooks/hooks.h"
#include "core/ir/location_tag.h"
#include "core/patterns/filter.h"

namespace canon::check {

struct Checker::Pass {
  mlir::Operation* op;
  Functions::Copies before = {};
  // These steps get their verdict when the pass ends.
  std::vector<int64_t> pending = {};
  std::optional<Culprit> last_edit = {};
  // These steps of a conversion differ from their ops, taken by themselves.
  std::vector<Culprit> suspects = {};
  bool has_edits = false;
  bool has_miscompile = false;
};

Checker::Checker(const record::Plan& plan, ProgressMarker& progress,
                 CheckLog& log)
    : plan_(plan),
      progress_(progress),
      log_(log),
      functions_(std::make_unique<Functions>()),
      conversion_(std::make_unique<ConversionStep>()) {}

Checker::~Checker() = default;

bool Checker::Guarded(int64_t step, llvm::function_ref<void()> work) {
  if (plan_.is_unchecked() ||
      llvm::is_contained(plan_.unchecked_steps(), step)) {
    functions_->Invalidate();
    return false;
  }
  const ScopedHooks none(nullptr);
  progress_.WhileChecking(step, work);
  return true;
}

void Checker::BeforeRewrite(mlir::Operation* root, OpIds&) {
  Guarded(log_.next_step(), [&] { functions_->UpdateAll(root); });
}

Verdict Checker::BeforePass(const PassRun& pass) {
  if (fault_) return Verdict::kStop;
  functions_->Invalidate();
  pass_ = pass.is_ours ? nullptr : std::make_unique<Pass>(Pass{pass.op});
  Guarded(pass.first_step, [&] {
    functions_->UpdateAll(pass.op);
    if (pass_) pass_->before = functions_->CopiesUnder(pass.op);
  });
  return Verdict::kProceed;
}

void Checker::OnPatterns(const mlir::FrozenRewritePatternSet&, DescribePattern,
                         llvm::StringRef) {
  if (pass_) functions_->Invalidate();
  conversion_->ForgetReplacements();
}

void Checker::AfterPass(const PassRun& run) {
  const std::unique_ptr<Pass> pass = std::move(pass_);
  if (pass == nullptr || !pass->last_edit || fault_) return;
  v1::Check check = NotChecked(v1::CHECK_GAP_FAILED);
  mlir::LocationAttr function;
  functions_->Invalidate();
  if (!pass->before.empty()) {
    Guarded(pass->last_edit->key.step, [&] {
      pass->has_edits |=
          functions_->UpdateAll(run.op) ||
          functions_->CopiesUnder(run.op).size() != pass->before.size();
      // The pass as a whole would be blamed for that step again.
      check = !pass->has_edits ? CheckWith(v1::VERDICT_PROVED)
              : pass->has_miscompile
                  ? NotChecked(v1::CHECK_GAP_INCONCLUSIVE)
                  : functions_->JudgePass(run.op, pass->before, function);
    });
  }
  const bool is_refuted = check.verdict() == v1::VERDICT_REFUTED;
  for (const int64_t step : pass->pending)
    log_.Set(step, is_refuted ? NotChecked(v1::CHECK_GAP_INCONCLUSIVE) : check);
  if (!is_refuted) return;
  pass->last_edit->location = WithoutTag(function);
  Conclude(pass->suspects.size() == 1 ? pass->suspects[0] : *pass->last_edit,
           std::move(check));
}

Verdict Checker::BeforeAttempt(const Attempt& attempt) {
  if (fault_) return Verdict::kStop;
  op_name_ = attempt.op->getName();
  location_ = WithoutTag(NearestLocation(attempt.op));
  is_on_function_ = IsFunction(attempt.op);
  is_converting_ = attempt.is_uncommitted && BuildsOps(attempt.key.kind);
  touched_.clear();
  root_ = nullptr;
  if (is_converting_)
    Guarded(attempt.key.step, [&] { conversion_->Begin(attempt.op); });
  if (attempt.is_uncommitted || IsPassEdit(attempt.key.kind))
    return Verdict::kProceed;
  Touch(attempt.op);
  if (is_on_function_) {
    attempt.op->walk([this](mlir::Operation* op) {
      if (IsFunction(op)) touched_.insert(op);
    });
  }
  Guarded(attempt.key.step, [&] {
    for (mlir::Operation* function : touched_) {
      if (functions_->Update(function) && pass_) pass_->has_edits = true;
    }
    root_ = functions_->copier().Find(attempt.op);
  });
  return Verdict::kProceed;
}

void Checker::AfterAttempt(const Attempt& attempt, bool is_step) {
  is_converting_ = false;
  if (!is_step) return;
  log_.Add(attempt.key.step, CulpritOf(attempt).pattern);
  if (pass_ && (attempt.is_uncommitted || IsPassEdit(attempt.key.kind))) {
    functions_->Invalidate();
    if (IsPassEdit(attempt.key.kind)) pass_->last_edit = CulpritOf(attempt);
    return JudgeConversionStep(attempt);
  }
  v1::Check check = NotChecked(v1::CHECK_GAP_FAILED);
  Guarded(attempt.key.step, [&] { check = JudgeAttempt(attempt); });
  if (check.gap() == v1::CHECK_GAP_INCONCLUSIVE)
    log_.NoteInconclusive(CulpritOf(attempt));
  Conclude(CulpritOf(attempt), std::move(check));
}

v1::Check Checker::JudgeAttempt(const Attempt& attempt) {
  const StepKind kind = attempt.key.kind;
  // A function's copy has each constant in its uses, and so is the same.
  if (kind == StepKind::kConstantMerge || kind == StepKind::kConstantHoist)
    return CheckWith(v1::VERDICT_PROVED);
  v1::Check check = CheckWith(v1::VERDICT_PROVED);
  bool has_change = false;
  const Node* const root = BuildsOps(kind) ? root_.get() : nullptr;
  const Functions::Step step = {
      .root = root,
      .is_fold = kind == StepKind::kFold,
      .analyzed = pass_ && kind == StepKind::kPattern ? pass_->op : nullptr};
  for (mlir::Operation* function : touched_) {
    const bool was_invalid = functions_->IsInvalid(function);
    v1::Check part =
        functions_->JudgeStep(function, step, [&](const Change& change) {
          has_change = true;
          if (!BuildsOps(kind)) return;
          for (const auto& [op, name] : FindLostAttributes(change, root))
            log_.NoteLostAttribute(CulpritOf(attempt), op->name(),
                                   WithoutTag(op->location), name);
        });
    if (!was_invalid && functions_->IsInvalid(function))
      invalidators_[function] = CulpritOf(attempt);
    // Later steps may mend the IR, and keep the wrong meaning.
    if (was_invalid && part.verdict() == v1::VERDICT_REFUTED)
      Conclude(invalidators_[function],
               std::exchange(part, NotChecked(v1::CHECK_GAP_FAILED)));
    Join(std::move(part), check);
  }
  // Copies have neither a function's own attributes, nor its place in a module.
  if (is_on_function_ && kind < StepKind::kUnreachableBlocks && !has_change)
    Join(NotChecked(v1::CHECK_GAP_UNSUPPORTED), check);
  return check;
}

void Checker::JudgeConversionStep(const Attempt& attempt) {
  std::optional<Finding> finding;
  if (BuildsOps(attempt.key.kind))
    Guarded(attempt.key.step,
            [&] { finding = conversion_->Examine(functions_->examiner()); });
  if (finding && finding->holds())
    return log_.Set(attempt.key.step, CheckFrom(*finding));
  if (finding && finding->kind == Finding::Kind::kDiffers &&
      finding->lacking.empty())
    pass_->suspects.push_back(CulpritOf(attempt));
  pass_->pending.push_back(attempt.key.step);
}

void Checker::OnRollback(int64_t first_step, llvm::ArrayRef<mlir::Operation*>) {
  conversion_->ForgetReplacements();
  if (pass_)
    std::erase_if(pass_->suspects, [&](const Culprit& each) {
      return each.key.step >= first_step;
    });
}

Culprit Checker::CulpritOf(const Attempt& attempt) const {
  const llvm::StringRef op = op_name_->getStringRef();
  return {.key = attempt.key,
          .op = op.str(),
          .pass = attempt.pass.str(),
          .location = location_,
          .pattern = attempt.pattern != nullptr &&
                             attempt.key.kind == StepKind::kPattern
                         ? attempt.pattern->name
                     : attempt.key.kind == StepKind::kFold
                         ? (kFoldPrefix + op).str()
                         : ""};
}

void Checker::Conclude(const Culprit& culprit, v1::Check check) {
  if (check.verdict() == v1::VERDICT_REFUTED) {
    if (pass_) pass_->has_miscompile = true;
    if (log_.mode() == v1::CHECK_REWRITES_SKIP &&
        !IsPassEdit(culprit.key.kind)) {
      fault_ = progress_.Blame(culprit.key, v1::CAUSE_MISCOMPILE);
      *fault_->mutable_counterexample() = check.counterexample();
      return;
    }
    log_.ReportMiscompile(culprit, check.counterexample());
  }
  log_.Set(culprit.key.step, std::move(check));
}

void Checker::Touch(mlir::Operation* op) {
  if (mlir::Operation* function = FunctionAround(op)) touched_.insert(function);
}

void Checker::notifyOperationInserted(mlir::Operation* op,
                                      mlir::OpBuilder::InsertPoint previous) {
  if (is_converting_ && !previous.isSet()) conversion_->NoteCreated(op);
  Touch(op);
}

void Checker::notifyOperationModified(mlir::Operation* op) {
  functions_->copier().NoteModified(op);
  Touch(op);
}

void Checker::notifyOperationReplaced(mlir::Operation* op,
                                      mlir::ValueRange replacement) {
  if (is_converting_) conversion_->NoteReplaced(op, replacement);
}

void Checker::notifyOperationErased(mlir::Operation* op) {
  Touch(op);
  touched_.remove(op);
  conversion_->NoteErased(op);
  functions_->Forget(op);
}

}  // namespace canon::check
