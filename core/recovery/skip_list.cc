#include "core/recovery/skip_list.h"

#include <algorithm>

#include "core/ir/location_tag.h"
#include "core/ir/utf8.h"
#include "core/patterns/filter.h"
#include "core/recovery/fault.h"
#include "core/recovery/time_limit.h"
#include "core/trace/step_kinds.h"
#include "llvm/Support/raw_ostream.h"
#include "proto/messages/checks.h"

namespace canon {
namespace {

// Reruns of a large input cost more, so it gets fewer.
int FaultsPerScope(size_t input_bytes) {
  return static_cast<int>(
      std::clamp<size_t>((size_t{1} << 20) / (input_bytes + 1), 2, 16));
}

std::pair<llvm::StringRef, llvm::StringRef> NamesOf(const Attempt& attempt) {
  return {attempt.pattern != nullptr ? llvm::StringRef(attempt.pattern->name)
                                     : llvm::StringRef(kFoldPrefix),
          attempt.op->getName().getStringRef()};
}

std::string TypesOf(mlir::Operation* op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::interleaveComma(op->getOperandTypes(), stream);
  llvm::interleaveComma(op->getResultTypes(), stream << " -> ");
  return text;
}

const char* DescribeScope(v1::Scope scope) {
  switch (scope) {
    case v1::SCOPE_SAME_TYPES:
      return "; it keeps failing, so it is left out for later such ops of the "
             "same types too";
    case v1::SCOPE_SAME_NAME:
      return "; it keeps failing, so it is left out for all later such ops too";
    case v1::SCOPE_EVERYTHING:
      return "; too many rewrites have failed, so the rest of the input is not "
             "rewritten";
    default:
      return "";
  }
}

}  // namespace

SkipList::SkipList(const record::Plan& plan, bool strict, size_t input_bytes,
                   Diagnostics& diagnostics)
    : strict_(strict),
      faults_per_scope_(FaultsPerScope(input_bytes)),
      diagnostics_(diagnostics) {
  for (const record::Fault& fault : plan.faults()) {
    if (fault.phase() == record::PHASE_ATTEMPT && !IsPassFault(fault)) {
      blamed_.push_back({&fault});
    }
  }
}

void SkipList::BeforeRewrite(mlir::Operation*, OpIds& ids) {
  ids_ = &ids;
  failed_ = strict_ && gave_up_;
}

Verdict SkipList::BeforePass(const PassRun& pass) {
  error_if_pass_fails_.reset();
  pass_is_ours_ = pass.is_ours;
  return Verdict::kProceed;
}

void SkipList::OnPassFailure(std::optional<OpId>) {
  if (const auto error = std::exchange(error_if_pass_fails_, std::nullopt))
    diagnostics_.Add(v1::SEVERITY_ERROR, error->first, error->second);
}

Verdict SkipList::BeforeAttempt(const Attempt& attempt) {
  if (IsPassEdit(attempt.key.kind)) return Verdict::kProceed;
  if (gave_up_) return Verdict::kSkip;
  first_new_id_ = ids_->next();
  for (Blamed& blamed : blamed_) {
    AttemptKey key = KeyOf(*blamed.fault);
    if (blamed.replacements.contains(attempt.key.op) &&
        blamed.op == attempt.op->getName()) {
      key.op = attempt.key.op;
    }
    if (attempt.pattern != nullptr && attempt.pattern->name == blamed.pattern)
      key.pattern = attempt.key.pattern;
    if (!key.Covers(attempt.key) || Excuse(attempt, blamed)) continue;
    if (!blamed.op) {
      blamed.op = attempt.op->getName();
      if (attempt.pattern != nullptr) blamed.pattern = attempt.pattern->name;
      const v1::Cause cause = blamed.fault->cause();
      if (cause == v1::CAUSE_CYCLE) blamed.replacements.insert(key.op);
      gave_up_ = blamed.fault->is_last();
      Report(attempt, *blamed.fault,
             gave_up_ ? v1::SCOPE_EVERYTHING : Widen(attempt, cause));
    }
    return Verdict::kSkip;
  }
  const bool refused = attempt.key.kind == StepKind::kFold &&
                       refused_folds_.contains(attempt.key.op);
  return refused || IsBanned(attempt) ? Verdict::kSkip : Verdict::kProceed;
}

void SkipList::AfterAttempt(const Attempt& attempt, bool is_step) {
  for (Blamed& blamed : blamed_) {
    if (!is_step || !blamed.replacements.contains(attempt.key.op)) continue;
    for (OpId op = first_new_id_; op < ids_->next(); ++op)
      blamed.replacements.insert(op);
  }
}

void SkipList::OnRefusedFold(const Attempt& attempt, const std::string& why) {
  refused_folds_.insert(attempt.key.op);
  record::Fault fault;
  fault.set_cause(v1::CAUSE_INVALID_IR);
  SetDetail(why, fault);
  Report(attempt, fault, v1::SCOPE_OP);
}

SkipList::History& SkipList::HistoryOf(const Attempt& attempt) {
  const auto [culprit, op] = NamesOf(attempt);
  return histories_[{*names_.insert(culprit.str()).first,
                     *names_.insert(op.str()).first}];
}

const SkipList::History* SkipList::FindHistory(const Attempt& attempt) const {
  if (histories_.empty()) return nullptr;
  const auto found = histories_.find(NamesOf(attempt));
  return found == histories_.end() ? nullptr : &found->second;
}

// Measuring every op would slow every run. So an attempt first runs under the
// limit for a small op, and its op is measured only if that was not enough.
bool SkipList::Excuse(const Attempt& attempt, Blamed& blamed) {
  const uint32_t had = blamed.fault->time_scale();
  if (had > 0 && !blamed.op && !blamed.is_excused &&
      TimeScaleFor(attempt.op) > had) {
    blamed.is_excused = HistoryOf(attempt).is_slow = true;
  }
  return blamed.is_excused;
}

bool SkipList::IsKnownSlow(const Attempt& attempt) const {
  const History* history = FindHistory(attempt);
  return history != nullptr && history->is_slow;
}

v1::Scope SkipList::Widen(const Attempt& attempt, v1::Cause cause) {
  if (!BuildsOps(attempt.key.kind)) return v1::SCOPE_OP;
  History& history = HistoryOf(attempt);
  // These take seconds to find, so one of them counts for many.
  const bool is_costly =
      cause == v1::CAUSE_HANG || cause == v1::CAUSE_OUT_OF_MEMORY;
  history.faults += is_costly ? faults_per_scope_ : 1;
  if (history.faults <= faults_per_scope_) return v1::SCOPE_OP;
  history.banned_types.insert(TypesOf(attempt.op));
  history.banned = history.faults > 2 * faults_per_scope_;
  return history.banned ? v1::SCOPE_SAME_NAME : v1::SCOPE_SAME_TYPES;
}

bool SkipList::IsBanned(const Attempt& attempt) const {
  const History* history = FindHistory(attempt);
  if (history == nullptr || !BuildsOps(attempt.key.kind)) return false;
  return history->banned ||
         (!history->banned_types.empty() &&
          history->banned_types.contains(TypesOf(attempt.op)));
}

void SkipList::Report(const Attempt& attempt, const record::Fault& fault,
                      v1::Scope scope) {
  v1::Recovery recovery;
  recovery.set_cause(fault.cause());
  recovery.set_detail(fault.detail());
  recovery.set_kind(ToProto(attempt.key.kind));
  recovery.set_op(ToUtf8(attempt.op->getName().getStringRef()));
  if (attempt.pattern != nullptr) {
    recovery.set_pattern(attempt.pattern->name);
  } else if (attempt.key.kind == StepKind::kFold) {
    recovery.set_pattern(kFoldPrefix.str() + recovery.op());
  }
  recovery.set_after_step(attempt.key.step - 1);
  recovery.set_scope(scope);
  recovery.set_pass(attempt.pass.str());
  const std::string in_pass =
      pass_is_ours_ ? "" : "; this was in the pass " + recovery.pass();

  const std::string culprit =
      DescribeCulprit(recovery.kind(), recovery.pattern(), recovery.op());
  const auto add_counterexample = [&] {
    if (!fault.has_counterexample()) return;
    *recovery.mutable_counterexample() = fault.counterexample();
    for (const std::string& line :
         DescribeCounterexample(fault.counterexample()))
      diagnostics_.AddNote(line);
  };

  const mlir::Location location = NearestLocation(attempt.op);
  if (strict_) {
    failed_ = true;
    diagnostics_.Add(v1::SEVERITY_ERROR, location,
                     culprit + " " + DescribeFailure(fault) + in_pass +
                         "; without the strict option it is left out" +
                         kHowToReduce);
    return add_counterexample();
  }
  *recovery.mutable_location() =
      diagnostics_
          .Add(v1::SEVERITY_WARNING, location,
               "left out " + culprit + ", which " + DescribeFailure(fault) +
                   in_pass + DescribeScope(scope) + kHowToReduce)
          .location();
  add_counterexample();
  error_if_pass_fails_ = {location, "the pass " + recovery.pass() +
                                        " failed after leaving out " + culprit +
                                        ", which " + DescribeFailure(fault)};
  recoveries_.push_back(std::move(recovery));
}

}  // namespace canon
