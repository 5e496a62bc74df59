#include "client/cli/format/attempt_report.h"

#include "absl/strings/str_cat.h"
#include "client/cli/format/text.h"

namespace canon::cli {
namespace {

std::string DescribeResult(const v1::Attempt& attempt) {
  const std::string& reason = attempt.reason();
  switch (attempt.result()) {
    case v1::ATTEMPT_RESULT_APPLIED:
      return absl::StrCat("applied in step ", attempt.step());
    case v1::ATTEMPT_RESULT_ROLLED_BACK:
      return absl::StrCat("applied in step ", attempt.step(),
                          ", and was rolled back",
                          reason.empty() ? "" : ": " + reason);
    case v1::ATTEMPT_RESULT_EVALUATED:
      return "succeeded, and gave its result to the pass's own code";
    case v1::ATTEMPT_RESULT_DECLINED:
      return absl::StrCat(
          "declined",
          attempt.count() > 1 ? " " + Count(attempt.count(), "time") : "",
          reason.empty() ? ", and gave no reason" : ": " + reason);
    case v1::ATTEMPT_RESULT_LEFT_OUT:
      return "was left out by a recovery";
    case v1::ATTEMPT_RESULT_FILTERED_OUT:
      return "was never tried: the options filter it out";
    case v1::ATTEMPT_RESULT_OTHER_ROOT:
      return "was never tried: it has another root, " + reason;
    case v1::ATTEMPT_RESULT_DIALECT_NOT_LOADED:
      return "was never tried: its dialect was not loaded (" + reason + ")";
    case v1::ATTEMPT_RESULT_OP_GONE:
      return absl::StrCat(
          attempt.pattern().empty()
              ? "the op is gone after step "
              : "was never tried: the op was already gone, after step ",
          attempt.step());
    case v1::ATTEMPT_RESULT_NOT_REACHED:
      if (!reason.empty()) return "was never tried: " + reason;
      return "was never tried: the pass has it for such ops, but did not offer "
             "it this one";
    default:
      return "was never tried: no pass that ran on the op has a pattern of "
             "that name" +
             (reason.empty() ? "" : "; " + reason);
  }
}

}  // namespace

std::string FormatAttempts(const List<v1::Attempt>& attempts) {
  if (attempts.empty()) return "no pattern or folder was tried on that line\n";
  std::string text;
  const v1::Attempt* previous = nullptr;
  for (const v1::Attempt& each : attempts) {
    const bool is_new_op =
        previous == nullptr || previous->op().id() != each.op().id();
    if (is_new_op)
      absl::StrAppend(&text, previous == nullptr ? "" : "\n", "input line ",
                      each.op().input().line(), ": ", each.op().input().text(),
                      "\n");
    if (!each.pass().empty() && (is_new_op || previous->pass() != each.pass()))
      absl::StrAppend(&text, "in the pass ", each.pass(), "\n");
    absl::StrAppend(&text, "  ", each.pattern(),
                    each.pattern().empty() ? "" : " ", DescribeResult(each),
                    "\n");
    previous = &each;
  }
  return text;
}

}  // namespace canon::cli
