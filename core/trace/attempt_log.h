// The observer that lists what was tried on a few ops, and what came of it.
//
// Most attempts fail, and there are far too many to store, so this runs during
// a replay. It serves all modules of an execution, and is not thread-safe.

#ifndef CANON_CORE_TRACE_ATTEMPT_LOG_H_
#define CANON_CORE_TRACE_ATTEMPT_LOG_H_

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "canon/v1/trace.pb.h"
#include "core/patterns/filter.h"
#include "core/rewrite/observer.h"
#include "core/trace/attempt_query.h"

namespace canon {

class AttemptLog final : public Observer {
 public:
  explicit AttemptLog(const AttemptQuery& query);

  // Returns the attempts by op. Of each op, only the id is set.
  std::vector<v1::Attempt> Report() const;

  // Returns whether any module had this dialect loaded.
  bool WasLoaded(const std::string& dialect) const {
    return dialects_.contains(dialect);
  }

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforePass(const PassRun& pass) override;
  void AfterPass(const PassRun& pass) override { ConcludeDriver(); }
  void OnPatterns(const mlir::FrozenRewritePatternSet& patterns,
                  DescribePattern describe, llvm::StringRef pass) override;
  void OnFiltered(mlir::Operation* op, const PatternInfo* pattern,
                  llvm::StringRef pass) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;
  void OnVeto(const Attempt& attempt) override;
  void OnEvaluatedFold() override;
  void OnIllegalResult(int64_t step, mlir::OperationName op) override;
  void OnStepLimit() override { has_stopped_ = true; }
  void AfterAttempt(const Attempt& attempt, bool is_step) override;
  void OnRollback(int64_t first_step,
                  llvm::ArrayRef<mlir::Operation*> restored) override;
  void AfterRewrite(mlir::Operation* root) override;

  void notifyOperationErased(mlir::Operation* op) override;
  void notifyMatchFailure(
      mlir::Location location,
      llvm::function_ref<void(mlir::Diagnostic&)> give_reason) override;

 private:
  struct Target {
    mlir::Operation* op = nullptr;  // It is null outside its module.
    std::string name;
    std::vector<v1::Attempt> attempts;
    std::optional<v1::Attempt> erasure;
    bool is_in_pass = true;
    // This is what to say unless the driver that runs tries the pattern after
    // all.
    std::optional<v1::Attempt> if_not_tried;
  };

  // Returns nothing unless the query asks about this pattern or folder on `op`.
  std::optional<v1::Attempt> Describe(mlir::Operation* op,
                                      const PatternInfo* pattern,
                                      llvm::StringRef pass) const;
  void Add(v1::Attempt attempt, v1::AttemptResult result);
  void ConcludeDriver();

  const std::string pattern_;
  const Selection selection_;
  std::map<OpId, Target> targets_;
  std::set<std::string> dialects_;
  OpIds* ids_ = nullptr;
  bool has_stopped_ = false;

  // These describe the attempt under way.
  std::optional<v1::Attempt> current_;
  int64_t step_ = 0;
  std::string pass_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_ATTEMPT_LOG_H_
