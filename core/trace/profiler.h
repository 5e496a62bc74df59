// The observer that counts and times the attempts of each pattern and folder.
// It is not thread-safe.

#ifndef CANON_CORE_TRACE_PROFILER_H_
#define CANON_CORE_TRACE_PROFILER_H_

#include <chrono>
#include <cstdint>
#include <vector>

#include "canon/v1/trace.pb.h"
#include "core/rewrite/observer.h"
#include "llvm/ADT/StringMap.h"

namespace canon {

class Profiler final : public Observer {
 public:
  Verdict BeforeAttempt(const Attempt& attempt) override;
  void OnEvaluatedFold() override { ++current_->successes; }
  void AfterAttempt(const Attempt& attempt, bool is_step) override;

  // The slowest pattern comes first.
  std::vector<v1::PatternProfile> Report() const;

 private:
  struct Cost {
    int64_t attempts = 0;
    int64_t successes = 0;
    std::chrono::nanoseconds time{};
  };

  llvm::StringMap<Cost> costs_;
  Cost* current_ = nullptr;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_PROFILER_H_
