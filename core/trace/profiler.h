// The observer that counts and times the attempts of each pattern and folder,
// and times each pass. It is not thread-safe.

#ifndef CANON_CORE_TRACE_PROFILER_H_
#define CANON_CORE_TRACE_PROFILER_H_

#include <chrono>
#include <cstdint>
#include <string_view>

#include "core/rewrite/observer.h"
#include "core/trace/record.pb.h"
#include "llvm/ADT/StringMap.h"

namespace canon {

class Profiler final : public Observer {
 public:
  Verdict BeforeAttempt(const Attempt& attempt) override;
  void OnEvaluatedFold() override { ++current_->successes; }
  void AfterAttempt(const Attempt& attempt, bool is_step) override;

  Verdict BeforePass(const PassRun& pass) override;
  void AfterPass(const PassRun& pass) override;
  void OnPatterns(const mlir::FrozenRewritePatternSet& patterns,
                  DescribePattern describe, llvm::StringRef pass) override;
  void AfterRewrite(mlir::Operation* root) override;

  // Sets the two profiles of `run`.
  void Report(record::Run& run) const;

 private:
  struct Cost {
    int64_t attempts = 0;
    int64_t successes = 0;
    std::chrono::nanoseconds time{};
  };

  void BeginPass(std::string_view name);
  void EndPass();

  llvm::StringMap<Cost> costs_;
  Cost* current_ = nullptr;
  std::chrono::steady_clock::time_point start_;

  // Each run of a pass counts as an attempt.
  llvm::StringMap<Cost> passes_;
  Cost* pass_ = nullptr;
  std::chrono::steady_clock::time_point pass_start_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_PROFILER_H_
