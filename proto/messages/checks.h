// Counts and words what --check-rewrites has found.

#ifndef CANON_PROTO_MESSAGES_CHECKS_H_
#define CANON_PROTO_MESSAGES_CHECKS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "canon/v1/check.pb.h"

namespace canon {

// No word at all means "warn".
std::optional<v1::CheckRewrites> ParseCheckRewrites(const std::string& word);

// Sums up steps, or the summaries of runs.
class CheckTally {
 public:
  // `pattern` is empty for a step that is no pattern or fold.
  void Add(const std::string& pattern, const v1::Check& check);
  void Add(const v1::CheckSummary& summary);

  v1::CheckSummary Summary() const;

 private:
  v1::VerdictCounts all_;
  std::map<std::string, v1::VerdictCounts> by_pattern_;
  std::map<std::string, int64_t> missing_;
};

// Returns text such as "what @f computes".
std::string DescribeDifference(const v1::Counterexample& counterexample);

// Returns three lines: the inputs, the value before, and the value after.
std::vector<std::string> DescribeCounterexample(
    const v1::Counterexample& counterexample);

// Returns text such as "not checked: no semantics for foo.bar".
std::string FormatCheck(const v1::Check& check);

// Returns one or two whole lines.
std::string FormatCheckSummary(const v1::CheckSummary& summary);

}  // namespace canon

#endif  // CANON_PROTO_MESSAGES_CHECKS_H_
