#include "core/trace/profiler.h"

#include <algorithm>
#include <functional>

#include "core/ir/utf8.h"
#include "core/patterns/filter.h"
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

std::vector<v1::PatternProfile> Profiler::Report() const {
  std::vector<v1::PatternProfile> report;
  for (const auto& [name, cost] : costs_) {
    if (cost.attempts == 0) continue;
    v1::PatternProfile& profile = report.emplace_back();
    profile.set_pattern(ToUtf8(name));
    profile.set_attempts(cost.attempts);
    profile.set_successes(cost.successes);
    *profile.mutable_time() = ToProto(absl::FromChrono(cost.time));
  }
  std::ranges::sort(report, std::greater(), [](const v1::PatternProfile& each) {
    return FromProto(each.time());
  });
  return report;
}

}  // namespace canon
