// Collects the verdicts of one execution, and words what the checker has found.
//
// It borrows the diagnostics, and is not thread-safe.

#ifndef CANON_CORE_CHECK_CHECK_LOG_H_
#define CANON_CORE_CHECK_CHECK_LOG_H_

#include <cstdint>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "canon/v1/check.pb.h"
#include "core/ir/diagnostics.h"
#include "core/rewrite/attempt_key.h"

namespace canon::check {

struct Culprit {
  AttemptKey key;
  std::string op;
  std::string pass;
  mlir::LocationAttr location;
  std::string pattern;  // It is as in v1::Recovery.
};

class CheckLog {
 public:
  CheckLog(v1::CheckRewrites mode, Diagnostics& diagnostics)
      : mode_(mode), diagnostics_(diagnostics) {}

  v1::CheckRewrites mode() const { return mode_; }
  int64_t next_step() const { return std::ssize(checks_) + 1; }
  // Step N is at index N - 1.
  const std::vector<v1::Check>& checks() const { return checks_; }

  void BeginModule() { failed_ = false; }
  // Returns whether a miscompile fails the last module.
  bool failed() const { return failed_; }

  // A step is not checked until its check is set.
  void Add(int64_t step, std::string pattern);
  void Set(int64_t step, v1::Check check) {
    checks_[step - 1] = std::move(check);
  }

  void ReportMiscompile(const Culprit& culprit,
                        const v1::Counterexample& counterexample);
  // It speaks once of each pattern.
  void NoteInconclusive(const Culprit& culprit);
  void NoteLostAttribute(const Culprit& culprit, llvm::StringRef op,
                         mlir::Location location, llvm::StringRef attribute);

  v1::CheckSummary Summarize(llvm::ArrayRef<v1::Recovery> recoveries) const;

 private:
  const v1::CheckRewrites mode_;
  Diagnostics& diagnostics_;
  std::vector<v1::Check> checks_;
  std::vector<std::string> patterns_;
  std::set<std::string> inconclusive_;
  int lost_attributes_ = 0;
  bool failed_ = false;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_CHECK_LOG_H_
