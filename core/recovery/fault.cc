#include "core/recovery/fault.h"

#include "absl/strings/str_cat.h"
#include "core/ir/utf8.h"
#include "proto/messages/enum_words.h"

namespace canon {
namespace {

// A verifier's complaint may quote a whole constant.
constexpr size_t kMaxDetailBytes = 300;

const char* DescribeCause(v1::Cause cause) {
  switch (cause) {
    case v1::CAUSE_HANG:
      return "hung";
    case v1::CAUSE_OUT_OF_MEMORY:
      return "ran out of memory";
    case v1::CAUSE_CYCLE:
      return "began a cycle of rewrites";
    case v1::CAUSE_INVALID_IR:
      return "built invalid IR";
    case v1::CAUSE_MISCOMPILE:
      return "is a miscompile";
    default:
      return "crashed";
  }
}

}  // namespace

AttemptKey KeyOf(const record::Fault& fault) {
  return {.step = fault.step(),
          .op = fault.op(),
          .pattern = fault.pattern(),
          .kind = static_cast<StepKind>(fault.kind())};
}

void SetKey(const AttemptKey& key, record::Fault& fault) {
  fault.set_step(key.step);
  fault.set_op(key.op);
  fault.set_pattern(key.pattern);
  fault.set_kind(static_cast<uint32_t>(key.kind));
}

void SetDetail(const std::string& detail, record::Fault& fault) {
  const llvm::StringRef line =
      llvm::StringRef(detail).split('\n').first.rtrim(": ");
  fault.set_detail(ToUtf8(CutBetweenCharacters(line, kMaxDetailBytes)) +
                   (line.size() > kMaxDetailBytes ? "..." : ""));
}

std::string DescribeFailure(const record::Fault& fault) {
  return DescribeCause(fault.cause()) +
         (fault.detail().empty() ? "" : " (" + fault.detail() + ")");
}

std::string DescribeCulprit(v1::StepKind kind, const std::string& pattern,
                            const std::string& op) {
  switch (kind) {
    case v1::STEP_KIND_PATTERN:
      return "pattern " + pattern + " on '" + op + "'";
    case v1::STEP_KIND_FOLD:
      return "the fold of '" + op + "'";
    default:
      return "the " + ToWord(kind) + " step on '" + op + "'";
  }
}

const char* DescribePhase(record::Phase phase) {
  switch (phase) {
    case record::PHASE_PARSE:
      return "while parsing the input";
    case record::PHASE_VERIFY_INPUT:
      return "while verifying the input";
    case record::PHASE_REWRITE:
    case record::PHASE_ATTEMPT:
    case record::PHASE_AUDIT:
      return "while rewriting";
    case record::PHASE_VERIFY_OUTPUT:
      return "while verifying the output";
    case record::PHASE_PRINT:
      return "while printing the output";
    case record::PHASE_FINISH:
      return "while completing the trace";
    default:
      return "while setting up";
  }
}

std::string DescribeFault(const record::Fault& fault) {
  if (fault.cause() == v1::CAUSE_INVALID_IR) {
    return "the input is valid, but the output is not: " + fault.detail();
  }
  return absl::StrCat("MLIR ", DescribeFailure(fault), " ",
                      DescribePhase(fault.phase()));
}

}  // namespace canon
