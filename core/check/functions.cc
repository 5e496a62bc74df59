#include "core/check/functions.h"

#include <functional>
#include <utility>

#include "core/ir/utf8.h"
#include "core/recovery/invalid_elements.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Verifier.h"

namespace canon::check {
namespace {

// Each step costs a walk of its function.
constexpr int64_t kMaxOpsOfFunction = 50'000;

llvm::StringRef SymbolOf(mlir::Operation* op) {
  auto symbol = llvm::dyn_cast<mlir::SymbolOpInterface>(op);
  const auto name = symbol ? op->getAttrOfType<mlir::StringAttr>(
                                 mlir::SymbolTable::getSymbolAttrName())
                           : nullptr;
  return name ? name.getValue() : "";
}

void ForEachFunction(mlir::Operation* op,
                     llvm::function_ref<void(mlir::Operation*)> visit) {
  op->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* each) {
    if (IsFunction(each)) visit(each);
  });
}

// The semantics take it that ops are valid. A recovery deals with those that
// are not.
bool IsValid(mlir::Operation* function, const Change& change) {
  const mlir::ScopedDiagnosticHandler silence(function->getContext(),
                                              [](mlir::Diagnostic&) {});
  if (change.is_whole) return mlir::succeeded(mlir::verify(function));
  const auto verifies = [](const Node* op) {
    return mlir::succeeded(mlir::verify(op->op));
  };
  return llvm::all_of(change.sites,
                      [&](const Site& site) {
                        return llvm::all_of(site.added, verifies);
                      }) &&
         llvm::all_of(change.uses, [&](const Use& use) {
           const mlir::Type type = use.after->operands[use.operand].type;
           return type && (type == use.before->operands[use.operand].type ||
                           verifies(use.after));
         });
}

// This is too slow for each step, and finds what the verifier lets through.
bool HasInvalidElement(mlir::Operation* function) {
  InvalidElementFinder finder;
  return function
      ->walk([&](mlir::Operation* op) {
        return finder.Examine(op) ? mlir::WalkResult::interrupt()
                                  : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

// A pass on a module may know a function's callers and callees.
bool MayLookOutside(mlir::Operation* analyzed, mlir::Operation* function,
                    const Node& before) {
  if (analyzed == nullptr || analyzed == function) return false;
  bool has_calls = false;
  Walk(before, [&](const Node& op) { has_calls |= op.is_call; });
  return has_calls || !llvm::isa<mlir::SymbolOpInterface>(function) ||
         mlir::SymbolTable::getSymbolVisibility(function) !=
             mlir::SymbolTable::Visibility::Public;
}

int Severity(v1::Verdict verdict) {
  return verdict == v1::VERDICT_REFUTED ? v1::Verdict_MAX + 1 : verdict;
}

}  // namespace

mlir::Operation* FunctionAround(mlir::Operation* op) {
  do op = op->getParentOp();
  while (op != nullptr && !IsFunction(op));
  return op;
}

void Join(v1::Check part, v1::Check& whole) {
  if (Severity(part.verdict()) > Severity(whole.verdict()))
    whole = std::move(part);
}

void Functions::Forget(mlir::Operation* op) {
  copier_.Forget(op);
  entries_.erase(op);
}

void Functions::Copy(mlir::Operation* function, Entry& entry) {
  entry = {copier_.CopyFunction(function), epoch_};
  if (copier_.visited() > kMaxOpsOfFunction) entry.copy = nullptr;
}

bool Functions::Update(mlir::Operation* function) {
  Entry& entry = entries_[function];
  if (entry.epoch == epoch_) return false;
  const NodePtr before = entry.copy;
  Copy(function, entry);
  return before == nullptr || entry.copy == nullptr ||
         !Change::Between(*before, *entry.copy).empty();
}

bool Functions::UpdateAll(mlir::Operation* op) {
  bool has_changed = false;
  ForEachFunction(
      op, [&](mlir::Operation* function) { has_changed |= Update(function); });
  return has_changed;
}

Functions::Copies Functions::CopiesUnder(mlir::Operation* op) {
  Copies copies;
  ForEachFunction(op, [&](mlir::Operation* function) {
    std::string name;
    for (mlir::Operation* each = function; each != op;
         each = each->getParentOp())
      name += "@" + SymbolOf(each).str();
    while (copies.contains(name)) name += "'";
    copies[name] = entries_[function].copy;
  });
  return copies;
}

v1::Check Functions::Decide(mlir::Operation* function, const Rewrite& rewrite) {
  if (!IsValid(function, rewrite.change))
    return NotChecked(v1::CHECK_GAP_FAILED);
  v1::Check check = judge_.Decide(rewrite);
  if (!check.has_counterexample()) return check;
  if (HasInvalidElement(function)) return NotChecked(v1::CHECK_GAP_FAILED);
  check.mutable_counterexample()->set_function(ToUtf8(SymbolOf(function)));
  return check;
}

v1::Check Functions::JudgeStep(
    mlir::Operation* function, const Step& step,
    llvm::function_ref<void(const Change&)> inspect) {
  Entry& entry = entries_[function];
  const Entry before = entry;
  if (before.epoch == epoch_ && before.copy == nullptr)
    return NotChecked(v1::CHECK_GAP_TOO_LARGE);
  Copy(function, entry);
  const NodePtr after = entry.copy;
  if (before.epoch != epoch_ || after == nullptr)
    return NotChecked(v1::CHECK_GAP_UNSUPPORTED);
  const bool is_alone = before.last_valid == nullptr;
  const NodePtr base = is_alone ? before.copy : before.last_valid;
  const Change change = Change::Between(*base, *after);
  if (change.empty()) return CheckWith(v1::VERDICT_PROVED);
  if (is_alone) inspect(change);
  v1::Check check =
      Decide(function, {*base, *after, change, is_alone ? step.root : nullptr,
                        is_alone && step.is_fold,
                        MayLookOutside(step.analyzed, function, *base)});
  if (check.gap() == v1::CHECK_GAP_FAILED) entry.last_valid = base;
  return check;
}

v1::Check Functions::JudgePass(mlir::Operation* op, const Copies& before,
                               mlir::LocationAttr& location) {
  const Copies after = CopiesUnder(op);
  v1::Check whole = CheckWith(v1::VERDICT_PROVED);
  for (const auto& [name, old_copy] : before) {
    const NodePtr copy = after.lookup(name);
    if (old_copy == nullptr || copy == nullptr) {
      Join(NotChecked(old_copy == nullptr ? v1::CHECK_GAP_TOO_LARGE
                                          : v1::CHECK_GAP_UNSUPPORTED),
           whole);
      continue;
    }
    const Change change = Change::Between(*old_copy, *copy);
    const bool has_bodies = !llvm::all_of(
        llvm::concat<const Region>(old_copy->regions, copy->regions),
        std::mem_fn(&Region::empty));
    if (change.empty() || !has_bodies) continue;
    Join(Decide(copy->op,
                {.before = *old_copy,
                 .after = *copy,
                 .change = change,
                 .may_look_outside = MayLookOutside(op, copy->op, *old_copy)}),
         whole);
    if (whole.verdict() == v1::VERDICT_REFUTED) {
      location = old_copy->location;
      break;
    }
  }
  return whole;
}

}  // namespace canon::check
