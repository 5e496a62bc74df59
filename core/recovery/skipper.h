// The observer that leaves out the attempts which a plan blames, and reports
// each as a diagnostic and a recovery.
//
// A fault costs a rerun, and a module can hold one in every line. So when a
// culprit keeps failing on ops of one name, it is left out for more and more of
// them: see v1::Scope.
//
// One serves all modules of a run, and borrows its arguments. Not thread-safe.

#ifndef CANON_CORE_RECOVERY_SKIPPER_H_
#define CANON_CORE_RECOVERY_SKIPPER_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "canon/v1/canonicalize.pb.h"
#include "core/ir/diagnostics.h"
#include "core/recovery/plan.pb.h"
#include "core/rewrite/observer.h"
#include "llvm/ADT/DenseSet.h"

namespace canon {

class Skipper final : public Observer {
 public:
  Skipper(const record::Plan& plan, bool strict, size_t input_bytes,
          Diagnostics& diagnostics, v1::CanonicalizeResponse& response);

  // Whether the request is strict, and the last module met a fault. It goes on
  // all the same, as a later try may put the blame elsewhere.
  bool failed() const { return failed_; }

  // Whether the last module's fault was in a pass, which cannot be left out.
  bool stopped_at_pass() const { return stopped_at_pass_; }

  // Whether it has ended all rewriting.
  bool gave_up() const { return gave_up_; }

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;
  void OnRefusedFold(const Attempt& attempt, const std::string& why) override;

 private:
  struct Blamed {
    const record::Fault* fault;
    // For a cycle: what became of its op, where the cycle would go on.
    llvm::DenseSet<OpId> heirs = {};
    std::optional<mlir::OperationName> op = std::nullopt;  // Once it is met.
  };

  // How a pattern or folder has fared on the ops of one name.
  struct Record {
    int faults = 0;
    std::set<std::string> banned_types;
    bool banned = false;
  };

  // Notes a fault of `attempt`, and returns how much is left out for it.
  v1::Scope Widen(const Attempt& attempt, v1::Cause cause);
  bool IsBanned(const Attempt& attempt) const;
  void Report(const Attempt& attempt, const record::Fault& fault,
              v1::Scope scope);

  const bool strict_;
  const int faults_per_scope_;
  Diagnostics& diagnostics_;
  v1::CanonicalizeResponse& response_;
  std::vector<Blamed> blamed_;
  // By the names of the culprit and the op, which hold across contexts.
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, Record> records_;
  std::set<std::string> names_;  // What those keys refer to.
  llvm::DenseSet<OpId> refused_folds_;
  OpIds* ids_ = nullptr;
  OpId first_new_id_ = 0;
  bool failed_ = false;
  bool stopped_at_pass_ = false;
  bool gave_up_ = false;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_SKIPPER_H_
