// The observer that leaves out the attempts which a plan blames, and reports
// each as a diagnostic and a recovery.
//
// A fault costs another execution, and a module can hold one in every line. So
// when a pattern or folder keeps failing on ops of one name, it is left out for
// more and more of them, as v1::Scope describes.
//
// It serves all modules of an execution, and borrows its arguments. It is not
// thread-safe.

#ifndef CANON_CORE_RECOVERY_SKIP_LIST_H_
#define CANON_CORE_RECOVERY_SKIP_LIST_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "canon/v1/recovery.pb.h"
#include "core/ir/diagnostics.h"
#include "core/recovery/plan.pb.h"
#include "core/rewrite/observer.h"
#include "llvm/ADT/DenseSet.h"

namespace canon {

class SkipList final : public Observer {
 public:
  SkipList(const record::Plan& plan, bool strict, size_t input_bytes,
           Diagnostics& diagnostics);

  std::vector<v1::Recovery>& recoveries() { return recoveries_; }

  // Returns whether the request is strict, and the last module met a fault. It
  // goes on all the same, as a later execution may put the blame elsewhere.
  bool failed() const { return failed_; }

  // Returns whether it has ended all rewriting.
  bool gave_up() const { return gave_up_; }

  // Returns whether the attempt's pattern or folder has run out of time on a
  // large op.
  bool IsKnownSlow(const Attempt& attempt) const;

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforePass(const PassRun& pass) override;
  void OnPassFailure(std::optional<OpId> op) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;
  void OnRefusedFold(const Attempt& attempt, const std::string& why) override;

 private:
  struct Blamed {
    const record::Fault* fault;
    // A cycle would go on in the ops that have replaced its op.
    llvm::DenseSet<OpId> replacements = {};
    std::optional<mlir::OperationName> op =
        std::nullopt;  // It is set once it is met.
    // Another pass knows the same pattern only by this name.
    std::string pattern = {};
    bool is_excused = false;  // It was slow, and did not hang.
  };

  // This is how a pattern or folder has fared on the ops of one name.
  struct History {
    int faults = 0;
    std::set<std::string> banned_types;
    bool banned = false;
    bool is_slow = false;
  };

  History& HistoryOf(const Attempt& attempt);
  const History* FindHistory(const Attempt& attempt) const;
  bool Excuse(const Attempt& attempt, Blamed& blamed);
  // Notes a fault of `attempt`, and returns how much is left out for it.
  v1::Scope Widen(const Attempt& attempt, v1::Cause cause);
  bool IsBanned(const Attempt& attempt) const;
  void Report(const Attempt& attempt, const record::Fault& fault,
              v1::Scope scope);

  const bool strict_;
  const int faults_per_scope_;
  Diagnostics& diagnostics_;
  std::vector<v1::Recovery> recoveries_;
  std::vector<Blamed> blamed_;
  // The keys are the names of the culprit and the op, which hold across
  // contexts.
  std::map<std::pair<llvm::StringRef, llvm::StringRef>, History> histories_;
  std::set<std::string> names_;  // It owns the text of those keys.
  llvm::DenseSet<OpId> refused_folds_;
  OpIds* ids_ = nullptr;
  OpId first_new_id_ = 0;
  bool failed_ = false;
  // This is the error to give if the current pass fails after a recovery.
  std::optional<std::pair<mlir::Location, std::string>> error_if_pass_fails_;
  bool pass_is_ours_ = true;
  bool gave_up_ = false;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_SKIP_LIST_H_
