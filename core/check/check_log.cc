#include "core/check/check_log.h"

#include "core/recovery/fault.h"
#include "core/trace/step_kinds.h"
#include "proto/messages/checks.h"

namespace canon::check {
namespace {

constexpr int kMaxLostAttributes = 100;

std::string Describe(const Culprit& culprit) {
  if (IsPassEdit(culprit.key.kind)) return "the pass " + culprit.pass;
  return DescribeCulprit(ToProto(culprit.key.kind), culprit.pattern,
                         culprit.op) +
         (culprit.pass.empty() ? "" : " in the pass " + culprit.pass);
}

}  // namespace

void CheckLog::Add(int64_t step, std::string pattern) {
  v1::Check unchecked;
  unchecked.set_verdict(v1::VERDICT_NOT_CHECKED);
  unchecked.set_gap(v1::CHECK_GAP_FAILED);
  checks_.resize(step, unchecked);
  patterns_.resize(step);
  patterns_.back() = std::move(pattern);
}

void CheckLog::ReportMiscompile(const Culprit& culprit,
                                const v1::Counterexample& counterexample) {
  failed_ |= mode_ != v1::CHECK_REWRITES_WARN;
  diagnostics_.Add(
      failed_ ? v1::SEVERITY_ERROR : v1::SEVERITY_WARNING, culprit.location,
      "miscompile in step " + std::to_string(culprit.key.step) + ": " +
          Describe(culprit) + " changes " + DescribeDifference(counterexample) +
          (mode_ == v1::CHECK_REWRITES_SKIP
               ? "; a pass's own edits cannot be left out"
               : "") +
          kHowToReduce);
  for (const std::string& line : DescribeCounterexample(counterexample))
    diagnostics_.AddNote(line);
}

void CheckLog::NoteInconclusive(const Culprit& culprit) {
  if (!inconclusive_.insert(culprit.pattern).second) return;
  diagnostics_.Add(v1::SEVERITY_NOTE, culprit.location,
                   "step " + std::to_string(culprit.key.step) +
                       " is not checked: " + Describe(culprit) +
                       " is right only if the code around it makes it so, "
                       "which could be neither shown nor refuted");
}

void CheckLog::NoteLostAttribute(const Culprit& culprit, llvm::StringRef op,
                                 mlir::Location location,
                                 llvm::StringRef attribute) {
  if (++lost_attributes_ > kMaxLostAttributes) return;
  diagnostics_.Add(v1::SEVERITY_NOTE, location,
                   Describe(culprit) + " drops the discardable attribute '" +
                       attribute.str() + "' of this '" + op.str() + "'" +
                       (lost_attributes_ == kMaxLostAttributes
                            ? "; further such notes are left out"
                            : ""));
}

v1::CheckSummary CheckLog::Summarize(
    llvm::ArrayRef<v1::Recovery> recoveries) const {
  CheckTally tally;
  for (const auto [check, pattern] : llvm::zip(checks_, patterns_))
    tally.Add(pattern, check);
  v1::Check refuted;
  refuted.set_verdict(v1::VERDICT_REFUTED);
  for (const v1::Recovery& recovery : recoveries) {
    if (recovery.cause() == v1::CAUSE_MISCOMPILE)
      tally.Add(recovery.pattern(), refuted);
  }
  return tally.Summary();
}

}  // namespace canon::check
