#include "client/cli/commands/bisect.h"

#include <cstdint>
#include <iostream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/cli/commands/resolve_flags.h"
#include "client/cli/commands/test_command.h"
#include "client/cli/format/printed.h"
#include "client/cli/format/trace_report.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

std::string HowToDisable(const v1::Step& step, const v1::Config& config) {
  const auto flag = [](const std::string& option) {
    return "to disable it: --canonicalize=" + option + "\n";
  };
  // Only the steps of a canonicalize that the request names have iterations.
  const bool is_ours = step.iteration() > 0;
  const auto disable = [&](const std::string& entry) {
    return is_ours ? flag("disable-patterns=" + entry)
                   : "to disable it: --disable-patterns=" + entry + "\n";
  };
  if (step.failed()) return "";
  if (step.kind() == v1::STEP_KIND_COMMIT) {
    return "a conversion takes effect only as a whole; `canon trace show last` "
           "lists its patterns before this step\n";
  }
  if (!is_ours && step.kind() != v1::STEP_KIND_PATTERN &&
      step.kind() != v1::STEP_KIND_FOLD) {
    return "to disable it, take " +
           step.pass().substr(0, step.pass().find('/')) +
           " out of the pipeline\n";
  }
  switch (step.kind()) {
    case v1::STEP_KIND_PATTERN:
      return disable(step.pattern());
    case v1::STEP_KIND_FOLD:
      return disable("fold:" + step.root().name());
    case v1::STEP_KIND_CONSTANT_MERGE:
    case v1::STEP_KIND_CONSTANT_HOIST:
      return flag("cse-constants=false");
    case v1::STEP_KIND_CSE:
      return flag("cse-between-iterations=false");
    case v1::STEP_KIND_REGION_SIMPLIFY:
      if (config.region_simplify() == v1::REGION_SIMPLIFY_DISABLED) break;
      return flag("region-simplify=disabled") +
             "unreachable blocks are erased even then\n";
    default:
      break;
  }
  return absl::StrCat(
      "no flag disables such steps; --canonicalize=stop-after-step=",
      step.number() - 1, " stops before it\n");
}

class Bisection {
 public:
  Bisection(const SharedFlags& shared, const RequestFlags& flags,
            const std::string& test_command, v1::CanonicalizeRequest request)
      : shared_(shared),
        flags_(flags),
        test_command_(test_command),
        request_(std::move(request)) {
    request_.mutable_trace_options()->set_enabled(false);
  }

  Result Run() {
    CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse whole,
                           Send(shared_, flags_, request_));
    // A pipeline that fails is no reason to stop, since the step that broke it
    // is worth finding.
    if (whole.outcome() != v1::OUTCOME_OK) {
      std::cerr << FormatStandardError(whole);
      if (whole.summary().steps() == 0) return ExitStatus::kBadInput;
    }
    int64_t good = 0;
    int64_t bad = whole.summary().steps();
    CANON_ASSIGN_OR_RETURN(const TestResult first, TestAfter(good));
    if (!first.passed) {
      return absl::InvalidArgumentError(
          "the test fails before any step, so none is to blame\n" +
          first.output);
    }
    CANON_ASSIGN_OR_RETURN(const TestResult last, TestAfter(bad));
    if (last.passed) {
      return absl::InvalidArgumentError(
          "the test passes after the last step, so none is to blame");
    }
    while (bad - good > 1) {
      const int64_t middle = good + (bad - good) / 2;
      CANON_ASSIGN_OR_RETURN(const TestResult result, TestAfter(middle));
      (result.passed ? good : bad) = middle;
    }
    return ReportStep(bad);
  }

 private:
  absl::StatusOr<TestResult> TestAfter(int64_t step) {
    request_.mutable_config()->set_stop_after_step(step);
    CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse response,
                           Send(shared_, flags_, request_));
    if (response.outcome() != v1::OUTCOME_OK) {
      std::cerr << "after step " << step
                << (response.outcome() == v1::OUTCOME_INVALID_OUTPUT
                        ? ": the IR does not verify\n"
                        : ": the pipeline fails\n");
      return TestResult();
    }
    CANON_ASSIGN_OR_RETURN(TestResult result,
                           RunTestCommand(test_command_, response.output()));
    std::cerr << "after step " << step
              << (result.passed ? ": passes\n" : ": fails\n");
    return result;
  }

  Result ReportStep(int64_t number) {
    request_.mutable_config()->set_stop_after_step(number);
    v1::TraceOptions& tracing = *request_.mutable_trace_options();
    tracing.set_enabled(true);
    tracing.set_include_diffs(true);
    tracing.set_first_step(static_cast<int>(number));
    CANON_ASSIGN_OR_RETURN(const v1::CanonicalizeResponse response,
                           Send(shared_, flags_, request_));
    if (response.trace().steps().empty()) {
      return absl::InternalError(absl::StrCat(
          "step ", number, " is to blame, but it cannot be traced. ",
          response.trace().not_stored_reason()));
    }
    const v1::Step& step = response.trace().steps(0);
    return shared_.Report(step, [&] {
      return "the test first fails after " + FormatStep(step) +
             HowToDisable(step, request_.config());
    });
  }

  const SharedFlags& shared_;
  const RequestFlags& flags_;
  const std::string& test_command_;
  v1::CanonicalizeRequest request_;
};

}  // namespace

Result Bisect(const SharedFlags& shared, RequestFlags flags,
              const std::string& test_command) {
  CANON_ASSIGN_OR_RETURN(const std::optional<v1::Flag> denied,
                         ResolveFlags(shared, flags));
  CANON_RETURN_IF_ERROR(Refuse(denied));
  CANON_RETURN_IF_ERROR(RefuseWrittenFiles(flags));
  if (!flags.HasPasses()) flags.passes = {"canonicalize"};
  CANON_ASSIGN_OR_RETURN(v1::CanonicalizeRequest request,
                         MakeNamedRequest(flags));
  CANON_ASSIGN_OR_RETURN(*request.mutable_input(), ReadInput(flags.input));
  return Bisection(shared, flags, test_command, std::move(request)).Run();
}

}  // namespace canon::cli
