#include "core/recovery/skipper.h"

#include <algorithm>

#include "core/ir/utf8.h"
#include "core/patterns/filter.h"
#include "core/recovery/fault.h"
#include "core/trace/step_kinds.h"
#include "llvm/Support/raw_ostream.h"
#include "proto/messages/enum_words.h"

namespace canon {
namespace {

constexpr int kMaxListedRecoveries = 1000;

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

// A merged constant has no location, and neither has what is made from it.
mlir::Location NearestLocation(mlir::Operation* op) {
  while (llvm::isa<mlir::UnknownLoc>(op->getLoc()) &&
         op->getParentOp() != nullptr) {
    op = op->getParentOp();
  }
  return op->getLoc();
}

std::string DescribeCulprit(const v1::Recovery& recovery) {
  const std::string op = "'" + recovery.op() + "'";
  switch (recovery.kind()) {
    case v1::STEP_KIND_PATTERN:
      return "pattern " + recovery.pattern() + " on " + op;
    case v1::STEP_KIND_FOLD:
      return "the fold of " + op;
    default:
      return "the " + ToWord(recovery.kind()) + " step on " + op;
  }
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

Skipper::Skipper(const record::Plan& plan, bool strict, size_t input_bytes,
                 Diagnostics& diagnostics, v1::CanonicalizeResponse& response)
    : strict_(strict),
      faults_per_scope_(FaultsPerScope(input_bytes)),
      diagnostics_(diagnostics),
      response_(response) {
  for (const record::Fault& fault : plan.faults()) {
    if (fault.phase() == record::PHASE_ATTEMPT) blamed_.push_back({&fault});
  }
}

void Skipper::BeforeRewrite(mlir::Operation*, OpIds& ids) {
  ids_ = &ids;
  stopped_at_pass_ = false;
  failed_ = strict_ && gave_up_;
}

Verdict Skipper::BeforeAttempt(const Attempt& attempt) {
  // A pipeline's other passes are no best effort, so they still run.
  const bool is_pass = attempt.key.kind == StepKind::kPass;
  if (gave_up_ && !is_pass) return Verdict::kSkip;
  first_new_id_ = ids_->next();
  for (Blamed& blamed : blamed_) {
    AttemptKey key = KeyOf(*blamed.fault);
    if (blamed.heirs.contains(attempt.key.op) &&
        blamed.op == attempt.op->getName()) {
      key.op = attempt.key.op;
    }
    if (!key.Covers(attempt.key)) continue;
    if (is_pass) {
      stopped_at_pass_ = true;
      diagnostics_.Add(v1::SEVERITY_ERROR, NearestLocation(attempt.op),
                       "the pass " + attempt.pattern->name + " on '" +
                           attempt.op->getName().getStringRef().str() + "' " +
                           DescribeMisdeed(*blamed.fault));
      return Verdict::kStop;
    }
    if (!blamed.op) {
      blamed.op = attempt.op->getName();
      const v1::Cause cause = blamed.fault->cause();
      if (cause == v1::CAUSE_CYCLE) blamed.heirs.insert(key.op);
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

void Skipper::AfterAttempt(const Attempt& attempt, bool is_step) {
  for (Blamed& blamed : blamed_) {
    if (!is_step || !blamed.heirs.contains(attempt.key.op)) continue;
    for (OpId op = first_new_id_; op < ids_->next(); ++op)
      blamed.heirs.insert(op);
  }
}

void Skipper::OnRefusedFold(const Attempt& attempt, const std::string& why) {
  refused_folds_.insert(attempt.key.op);
  record::Fault fault;
  fault.set_cause(v1::CAUSE_INVALID_IR);
  SetDetail(why, fault);
  Report(attempt, fault, v1::SCOPE_OP);
}

v1::Scope Skipper::Widen(const Attempt& attempt, v1::Cause cause) {
  if (!BuildsOps(attempt.key.kind)) return v1::SCOPE_OP;
  const auto [culprit, op] = NamesOf(attempt);
  Record& record = records_[{*names_.insert(culprit.str()).first,
                             *names_.insert(op.str()).first}];
  // These take seconds to find.
  const bool is_slow =
      cause == v1::CAUSE_HANG || cause == v1::CAUSE_OUT_OF_MEMORY;
  record.faults += is_slow ? faults_per_scope_ : 1;
  if (record.faults <= faults_per_scope_) return v1::SCOPE_OP;
  record.banned_types.insert(TypesOf(attempt.op));
  record.banned = record.faults > 2 * faults_per_scope_;
  return record.banned ? v1::SCOPE_SAME_NAME : v1::SCOPE_SAME_TYPES;
}

bool Skipper::IsBanned(const Attempt& attempt) const {
  if (records_.empty() || !BuildsOps(attempt.key.kind)) return false;
  const auto found = records_.find(NamesOf(attempt));
  if (found == records_.end()) return false;
  const Record& record = found->second;
  return record.banned || (!record.banned_types.empty() &&
                           record.banned_types.contains(TypesOf(attempt.op)));
}

void Skipper::Report(const Attempt& attempt, const record::Fault& fault,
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

  const mlir::Location location = NearestLocation(attempt.op);
  if (strict_) {
    failed_ = true;
    diagnostics_.Add(v1::SEVERITY_ERROR, location,
                     DescribeCulprit(recovery) + " " + DescribeMisdeed(fault) +
                         "; without the strict option it is left out");
    return;
  }
  *recovery.mutable_location() =
      diagnostics_
          .Add(v1::SEVERITY_WARNING, location,
               "left out " + DescribeCulprit(recovery) + ", which " +
                   DescribeMisdeed(fault) + DescribeScope(scope))
          .location();
  v1::Summary& summary = *response_.mutable_summary();
  summary.set_recoveries(summary.recoveries() + 1);
  if (response_.recoveries_size() < kMaxListedRecoveries) {
    *response_.add_recoveries() = std::move(recovery);
  }
}

}  // namespace canon
