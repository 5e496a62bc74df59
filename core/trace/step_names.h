// Names the steps and passes of a run.

#ifndef CANON_CORE_TRACE_STEP_NAMES_H_
#define CANON_CORE_TRACE_STEP_NAMES_H_

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/trace/record.pb.h"
#include "core/trace/run_reader.h"

namespace canon {

// The steps of a request without a pipeline count as this pass's.
inline constexpr std::string_view kCanonicalizePass = "canonicalize";

// These two take a step's pass, such as "inline/canonicalize".
inline std::string_view InnermostPass(std::string_view path) {
  return path.empty() ? kCanonicalizePass : path.substr(path.rfind('/') + 1);
}
inline std::string_view OutermostPass(std::string_view path) {
  return path.empty() ? kCanonicalizePass : path.substr(0, path.find('/'));
}

inline bool IsPatternOrFold(v1::StepKind kind) {
  return kind == v1::STEP_KIND_PATTERN || kind == v1::STEP_KIND_FOLD;
}

inline std::string OpName(const RunReader& run, uint32_t op) {
  return *run.string(run.op(op)->name());
}

// Returns the step's pattern or pass, "fold:OP", or else its kind, such as
// "constant-merge". `op` is the name of its root.
std::string StepName(v1::StepKind kind, const std::string& pattern,
                     const std::string& op);
std::string StepName(const RunReader& run, const record::Step& step);

// Counts the steps of each pattern and folder, by StepName.
std::map<std::string, int64_t> CountPatterns(const record::Run& run);

}  // namespace canon

#endif  // CANON_CORE_TRACE_STEP_NAMES_H_
