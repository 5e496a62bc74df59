#include "core/trace/attempt_log.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/ir/utf8.h"
#include "core/rewrite/match_failure.h"
#include "llvm/ADT/StringExtras.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

namespace canon {
namespace {

constexpr size_t kMaxAttemptsPerOp = 2000;
constexpr size_t kMaxListedRoots = 5;

std::string ListRoots(const std::set<std::string>& roots) {
  const std::string some = llvm::join(
      roots.begin(),
      std::next(roots.begin(),
                static_cast<int>(std::min(roots.size(), kMaxListedRoots))),
      ", ");
  return ToUtf8(roots.size() > kMaxListedRoots ? some + " and more" : some);
}

}  // namespace

AttemptLog::AttemptLog(const AttemptQuery& query)
    : pattern_(query.pattern), selection_(query.pattern) {
  for (const OpId op : query.ops) targets_[op];
}

void AttemptLog::BeforeRewrite(mlir::Operation* root, OpIds& ids) {
  ids_ = &ids;
  root->walk([&](mlir::Operation* op) {
    if (const auto target = targets_.find(ids.Of(op));
        target != targets_.end()) {
      target->second.op = op;
      target->second.name = op->getName().getStringRef().str();
    }
  });
}

Verdict AttemptLog::BeforePass(const PassRun& pass) {
  for (auto& [id, target] : targets_) {
    target.is_in_pass = target.op != nullptr &&
                        (target.erasure || pass.op->isAncestor(target.op));
  }
  return Verdict::kProceed;
}

void AttemptLog::OnPatterns(const mlir::FrozenRewritePatternSet& patterns,
                            DescribePattern describe, llvm::StringRef pass) {
  ConcludeDriver();
  if (pattern_.empty()) return;
  std::set<std::string> roots;
  if (llvm::StringRef op = pattern_; op.consume_front(kFoldPrefix))
    roots.insert(op.str());
  for (const auto& [op, list] : patterns.getOpSpecificNativePatterns()) {
    for (const mlir::Pattern* each : list) {
      if (selection_.HasPattern(describe(*each), op.getStringRef()))
        roots.insert(op.getStringRef().str());
    }
  }
  for (auto& [id, target] : targets_) {
    if (target.op == nullptr || !target.is_in_pass) continue;
    const bool is_for_it = roots.contains(target.name) ||
                           llvm::any_of(patterns.getMatchAnyOpNativePatterns(),
                                        [&](const mlir::Pattern& each) {
                                          return selection_.HasPattern(
                                              describe(each), target.name);
                                        });
    if (!is_for_it && roots.empty()) continue;
    v1::Attempt& attempt = target.if_not_tried.emplace();
    attempt.mutable_op()->set_id(static_cast<int>(id));
    attempt.set_pass(pass.str());
    attempt.set_pattern(pattern_);
    if (!is_for_it) attempt.set_reason(ListRoots(roots));
  }
}

void AttemptLog::ConcludeDriver() {
  for (auto& [id, target] : targets_) {
    std::optional<v1::Attempt> attempt =
        std::exchange(target.if_not_tried, std::nullopt);
    // A pass may run several drivers, and one of them may have tried it.
    if (!attempt || llvm::any_of(target.attempts, [&](const v1::Attempt& each) {
          return each.count() > 0 && each.pass() == attempt->pass();
        }))
      continue;
    if (!attempt->reason().empty()) {
      Add(*attempt, v1::ATTEMPT_RESULT_OTHER_ROOT);
    } else if (target.erasure) {
      attempt->set_step(target.erasure->step());
      Add(*attempt, v1::ATTEMPT_RESULT_OP_GONE);
    } else {
      if (has_stopped_)
        attempt->set_reason("the run stopped at stop-after-step");
      Add(*attempt, v1::ATTEMPT_RESULT_NOT_REACHED);
    }
  }
}

std::optional<v1::Attempt> AttemptLog::Describe(mlir::Operation* op,
                                                const PatternInfo* pattern,
                                                llvm::StringRef pass) const {
  const std::optional<OpId> id = ids_->Find(op);
  if (!id || !targets_.contains(*id)) return std::nullopt;
  const llvm::StringRef name = op->getName().getStringRef();
  if (!pattern_.empty() &&
      !(pattern != nullptr ? selection_.HasPattern(*pattern, name)
                           : selection_.HasFold(name)))
    return std::nullopt;
  v1::Attempt attempt;
  attempt.mutable_op()->set_id(static_cast<int>(*id));
  attempt.set_pass(pass.str());
  attempt.set_pattern(pattern != nullptr ? pattern->name
                                         : ToUtf8((kFoldPrefix + name).str()));
  return attempt;
}

void AttemptLog::Add(v1::Attempt attempt, v1::AttemptResult result) {
  Target& target = targets_.at(attempt.op().id());
  target.if_not_tried.reset();
  if (attempt.count() > 0) {
    std::erase_if(target.attempts, [&](const v1::Attempt& each) {
      return each.pass() == attempt.pass() &&
             (each.result() == v1::ATTEMPT_RESULT_NOT_REACHED ||
              each.result() == v1::ATTEMPT_RESULT_OTHER_ROOT);
    });
  }
  attempt.set_result(result);
  attempt.set_reason(ToUtf8(attempt.reason()));
  const auto key = [](const v1::Attempt& each) {
    return std::tuple(each.result(), each.step(), each.pattern(), each.pass(),
                      each.reason());
  };
  const auto same = std::ranges::find(target.attempts, key(attempt), key);
  if (same != target.attempts.end()) {
    same->set_count(same->count() + attempt.count());
  } else if (target.attempts.size() < kMaxAttemptsPerOp) {
    target.attempts.push_back(std::move(attempt));
  }
}

void AttemptLog::OnFiltered(mlir::Operation* op, const PatternInfo* pattern,
                            llvm::StringRef pass) {
  if (const auto attempt = Describe(op, pattern, pass))
    Add(*attempt, v1::ATTEMPT_RESULT_FILTERED_OUT);
}

Verdict AttemptLog::BeforeAttempt(const Attempt& attempt) {
  step_ = attempt.key.step;
  pass_ = attempt.pass.str();
  current_ = BuildsOps(attempt.key.kind)
                 ? Describe(attempt.op, attempt.pattern, attempt.pass)
                 : std::nullopt;
  return Verdict::kProceed;
}

void AttemptLog::OnVeto(const Attempt&) {
  if (const auto attempt = std::exchange(current_, std::nullopt))
    Add(*attempt, v1::ATTEMPT_RESULT_LEFT_OUT);
}

void AttemptLog::notifyMatchFailure(
    mlir::Location location,
    llvm::function_ref<void(mlir::Diagnostic&)> give_reason) {
  if (current_)
    AppendReason(location, give_reason, *current_->mutable_reason());
}

void AttemptLog::OnEvaluatedFold() {
  std::optional<v1::Attempt> attempt = std::exchange(current_, std::nullopt);
  if (!attempt) return;
  attempt->set_count(1);
  Add(*attempt, v1::ATTEMPT_RESULT_EVALUATED);
}

void AttemptLog::OnIllegalResult(int64_t step, mlir::OperationName op) {
  for (auto& [id, target] : targets_) {
    for (v1::Attempt& each : target.attempts) {
      if (each.result() == v1::ATTEMPT_RESULT_ROLLED_BACK &&
          each.step() == step)
        each.set_reason(ToUtf8("it left '" + op.getStringRef().str() +
                               "', which could not be legalized"));
    }
  }
}

void AttemptLog::AfterAttempt(const Attempt& attempt, bool is_step) {
  std::optional<v1::Attempt> ended = std::exchange(current_, std::nullopt);
  if (!ended) return;
  ended->set_count(1);
  if (is_step) {
    ended->clear_reason();
    ended->set_step(static_cast<int>(attempt.key.step));
  }
  Add(*ended,
      is_step ? v1::ATTEMPT_RESULT_APPLIED : v1::ATTEMPT_RESULT_DECLINED);
}

void AttemptLog::notifyOperationErased(mlir::Operation* op) {
  const auto target = targets_.find(ids_->Of(op));
  if (target == targets_.end()) return;
  v1::Attempt& erasure = target->second.erasure.emplace();
  erasure.mutable_op()->set_id(static_cast<int>(target->first));
  erasure.set_result(v1::ATTEMPT_RESULT_OP_GONE);
  erasure.set_pass(pass_);
  erasure.set_step(static_cast<int>(step_));
}

void AttemptLog::OnRollback(int64_t first_step,
                            llvm::ArrayRef<mlir::Operation*>) {
  for (auto& [id, target] : targets_) {
    if (target.erasure && target.erasure->step() >= first_step)
      target.erasure.reset();
    for (v1::Attempt& each : target.attempts) {
      if (each.result() == v1::ATTEMPT_RESULT_APPLIED &&
          each.step() >= first_step)
        each.set_result(v1::ATTEMPT_RESULT_ROLLED_BACK);
    }
  }
}

void AttemptLog::AfterRewrite(mlir::Operation* root) {
  ConcludeDriver();
  for (auto& [id, target] : targets_) {
    if (std::exchange(target.op, nullptr) == nullptr) continue;
    for (const mlir::Dialect* each : root->getContext()->getLoadedDialects())
      dialects_.insert(each->getNamespace().str());
  }
}

std::vector<v1::Attempt> AttemptLog::Report() const {
  std::vector<v1::Attempt> report;
  for (const auto& [id, target] : targets_) {
    llvm::append_range(report, target.attempts);
    if (pattern_.empty() && target.erasure) report.push_back(*target.erasure);
    if (pattern_.empty() || !target.attempts.empty()) continue;
    v1::Attempt& none = report.emplace_back();
    none.mutable_op()->set_id(static_cast<int>(id));
    none.set_pattern(pattern_);
    none.set_result(v1::ATTEMPT_RESULT_NOT_IN_ANY_PASS);
  }
  return report;
}

}  // namespace canon
