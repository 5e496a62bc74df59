#include "core/recovery/cycle_guard.h"

#include <algorithm>
#include <utility>

#include "core/recovery/self_feeding.h"
#include "llvm/ADT/DenseSet.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/OperationSupport.h"

namespace canon {
namespace {

constexpr int64_t kBaseLength = 256;
constexpr int64_t kLengthPerItem = 2;

// A chain that shows no sign of a cycle gets this many extra steps, since it
// may be counting down.
constexpr int64_t kBenefitOfDoubt = 30'000;

// Ops that a chain creates within this many steps raise its limit, as the
// input's ops do. If later ones did too, a chain could outgrow its limit
// forever.
constexpr uint32_t kYoungLength = 64;

// Limits on iterations and rewrites end a cycle of patterns too, and mlir-opt
// then has an output that we must match. So a cycle may run into such a limit
// if that takes no more rewrites than this.
constexpr int64_t kMaxAwaitedRewrites = 20'000;
constexpr int64_t kLengthPerRewrite = 3;

int64_t BaseLength(const RewriteOptions& options) {
  const bool ends_soon =
      options.max_num_rewrites <=
      kMaxAwaitedRewrites / std::max<int64_t>(options.max_iterations, 1);
  return kBaseLength + (ends_soon ? kLengthPerRewrite * options.max_iterations *
                                        options.max_num_rewrites
                                  : 0);
}

// Hashes what a pattern sees of `op` without looking at other ops.
llvm::hash_code FormOf(mlir::Operation* op) {
  const auto hash_operand = [](mlir::Value value) -> llvm::hash_code {
    if (!value) return 0;
    mlir::Attribute constant;
    mlir::matchPattern(value, mlir::m_Constant(&constant));
    return llvm::hash_combine(value.getType(), constant);
  };
  return mlir::OperationEquivalence::computeHash(
      op, hash_operand, mlir::OperationEquivalence::ignoreHashValue,
      mlir::OperationEquivalence::IgnoreLocations);
}

}  // namespace

CycleGuard::CycleGuard(const RewriteOptions& options)
    : base_length_(BaseLength(options)), allowed_length_(base_length_) {}

void CycleGuard::BeforeRewrite(mlir::Operation* root, OpIds& ids) {
  ids_ = &ids;
  first_id_ = ids.Of(root);
  link_of_.resize(ids.next() - first_id_);
  root->walk([this](mlir::Operation* op) {
    allowed_length_ += kLengthPerItem * (1 + op->getNumOperands());
  });
}

uint32_t& CycleGuard::LinkOf(OpId op) {
  // An op that no step announced is attributed to the last step.
  link_of_.resize(ids_->next() - first_id_, links_.size() - 1);
  return link_of_[op - first_id_];
}

Verdict CycleGuard::BeforeAttempt(const Attempt& attempt) {
  if (IsPassEdit(attempt.key.kind)) return Verdict::kProceed;
  rule_ = attempt.pattern != nullptr
              ? static_cast<const void*>(attempt.pattern)
              : attempt.op->getName().getAsOpaquePointer();
  const uint32_t link = LinkOf(attempt.key.op);
  const Link& end = links_[link];
  if (end.length > allowed_length_ &&
      std::exchange(last_examined_, link) != link && IsCycle(attempt.op, end)) {
    culprit_ = FirstOfCycle(end);
    return Verdict::kStop;
  }
  return Verdict::kProceed;
}

// To each pass, what the earlier ones have left is input.
Verdict CycleGuard::BeforePass(const PassRun& pass) {
  int64_t length = base_length_;
  pass.op->walk([&](mlir::Operation* op) {
    if (const std::optional<OpId> id = ids_->Find(op)) LinkOf(*id) = 0;
    length += kLengthPerItem * (1 + op->getNumOperands());
  });
  allowed_length_ = std::max(allowed_length_, length);
  forms_.clear();
  return Verdict::kProceed;
}

void CycleGuard::AfterAttempt(const Attempt& attempt, bool is_step) {
  if (IsPassEdit(attempt.key.kind)) {
    // The ops that a pass creates by itself count as input too.
    const size_t ops = ids_->next() - first_id_;
    allowed_length_ +=
        kLengthPerItem * static_cast<int64_t>(ops - link_of_.size());
    link_of_.resize(ops, 0);
    return;
  }
  if (!is_step || attempt.key.kind == StepKind::kDeadOp ||
      attempt.key.kind == StepKind::kConstantMerge) {
    return;
  }
  const uint32_t previous = link_of_[attempt.key.op - first_id_];
  const uint32_t length = links_[previous].length + 1;
  links_.push_back(
      {.key = attempt.key,
       .rule = rule_,
       .previous = previous,
       .length = length,
       .founder = previous == 0 ? attempt.key.op : links_[previous].founder});

  const size_t created = ids_->next() - first_id_ - link_of_.size();
  if (length <= kYoungLength && created > largest_expansion_) {
    allowed_length_ +=
        kLengthPerItem * static_cast<int64_t>(created - largest_expansion_);
    largest_expansion_ = created;
  }
  LinkOf(attempt.key.op) = links_.size() - 1;
}

bool CycleGuard::IsCycle(mlir::Operation* op, const Link& end) {
  if (end.length > allowed_length_ + kBenefitOfDoubt || IsNearFeedback(op)) {
    return true;
  }
  // The ops that one step created share its link, so they do not count as a
  // return to an earlier form.
  const size_t form = llvm::hash_combine(end.founder, FormOf(op));
  const bool is_new_length =
      forms_.insert(llvm::hash_combine(form, end.length)).second;
  return is_new_length && !forms_.insert(form).second;
}

// Leaving out an early step keeps the ops that the cycle created out of the
// output.
AttemptKey CycleGuard::FirstOfCycle(const Link& end) const {
  llvm::DenseSet<const void*> recurring;
  AttemptKey first = end.key;
  for (const Link* link = &end; link->length > 0;
       link = &links_[link->previous]) {
    if (2 * link->length > end.length) recurring.insert(link->rule);
    if (recurring.contains(link->rule)) first = link->key;
  }
  return first;
}

}  // namespace canon
