#include "core/trace/profiler.h"

#include <utility>

#include "core/ir/utf8.h"
#include "core/patterns/filter.h"
#include "core/trace/step_names.h"
#include "proto/messages/profiles.h"
#include "proto/messages/proto_time.h"

namespace canon {

Verdict Profiler::BeforeAttempt(const Attempt& attempt) {
  current_ = nullptr;
  if (attempt.key.kind == StepKind::kPattern) {
    current_ = &costs_[attempt.pattern->name];
  } else if (attempt.key.kind == StepKind::kFold) {
    current_ =
        &costs_[(kFoldPrefix + attempt.op->getName().getStringRef()).str()];
  }
  start_ = std::chrono::steady_clock::now();
  return Verdict::kProceed;
}

void Profiler::AfterAttempt(const Attempt&, bool is_step) {
  if (current_ == nullptr) return;
  current_->time += std::chrono::steady_clock::now() - start_;
  ++current_->attempts;
  if (is_step) ++current_->successes;
}

void Profiler::BeginPass(std::string_view name) {
  pass_ = &passes_[name];
  pass_start_ = std::chrono::steady_clock::now();
}

void Profiler::EndPass() {
  if (pass_ == nullptr) return;
  pass_->time += std::chrono::steady_clock::now() - pass_start_;
  ++std::exchange(pass_, nullptr)->attempts;
}

Verdict Profiler::BeforePass(const PassRun& pass) {
  BeginPass(pass.name);
  return Verdict::kProceed;
}

void Profiler::AfterPass(const PassRun&) { EndPass(); }

// Without a pipeline, the one canonicalization is announced only by its
// patterns.
void Profiler::OnPatterns(const mlir::FrozenRewritePatternSet&, DescribePattern,
                          llvm::StringRef pass) {
  if (pass.empty() && pass_ == nullptr) BeginPass(kCanonicalizePass);
}

void Profiler::AfterRewrite(mlir::Operation*) { EndPass(); }

void Profiler::Report(record::Run& run) const {
  for (const auto& [name, cost] : costs_) {
    if (cost.attempts == 0) continue;
    v1::PatternProfile& profile = *run.add_profile();
    profile.set_pattern(ToUtf8(name));
    profile.set_attempts(cost.attempts);
    profile.set_successes(cost.successes);
    *profile.mutable_time() = ToProto(absl::FromChrono(cost.time));
  }
  for (const auto& [name, cost] : passes_) {
    if (cost.attempts == 0) continue;
    v1::PassProfile& profile = *run.add_pass_profile();
    profile.set_pass(ToUtf8(name));
    profile.set_runs(cost.attempts);
    *profile.mutable_time() = ToProto(absl::FromChrono(cost.time));
  }
  ProfileTally sorted;
  sorted.Add(run);
  sorted.WriteTo(run);
}

}  // namespace canon
