// The observer that stops a rewrite which would never end, and finds the step
// that began the cycle.
//
// Each op has a chain: the steps that led to it. A step extends the chain of
// its op, and the ops that it creates inherit that chain. If all chains are
// bounded the run is finite, so the guard limits their length and not the
// number of steps. A chain may take a step for each op and operand of the
// module. Past that it is a cycle as soon as its op feeds itself or returns to
// an earlier form, and much later in any case.
//
// It reads no clock, so a request always gets the same answer. It serves one
// module. It is not thread-safe.

#ifndef CANON_CORE_RECOVERY_CYCLE_GUARD_H_
#define CANON_CORE_RECOVERY_CYCLE_GUARD_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

#include "core/rewrite/observer.h"
#include "core/rewrite/options.h"

namespace canon {

class CycleGuard final : public Observer {
 public:
  explicit CycleGuard(const RewriteOptions& options);

  // Returns the first step of the cycle, if it stopped one.
  const std::optional<AttemptKey>& culprit() const { return culprit_; }

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;
  Verdict BeforePass(const PassRun& pass) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;

 private:
  // A link is a step, seen as the end of a chain.
  struct Link {
    AttemptKey key;
    // This tells patterns apart, and the folders of different ops.
    const void* rule = nullptr;
    uint32_t previous = 0;
    uint32_t length = 0;
    OpId founder = 0;
  };

  uint32_t& LinkOf(OpId op);
  bool IsCycle(mlir::Operation* op, const Link& end);
  AttemptKey FirstOfCycle(const Link& end) const;

  OpIds* ids_ = nullptr;
  OpId first_id_ = 0;
  const int64_t base_length_;
  int64_t allowed_length_;
  std::vector<Link> links_ = {Link()};  // The first is the empty chain.
  // It has an entry for each op, from `first_id_` on.
  std::vector<uint32_t> link_of_;
  size_t largest_expansion_ = 0;
  const void* rule_ = nullptr;  // This is the rule of the attempt under way.

  uint32_t last_examined_ = 0;
  std::unordered_set<size_t> forms_;
  std::optional<AttemptKey> culprit_;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_CYCLE_GUARD_H_
