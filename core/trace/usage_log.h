// The observer that notes which patterns each pass has, and which of them it
// tries. It serves all modules of an execution, and is not thread-safe.

#ifndef CANON_CORE_TRACE_USAGE_LOG_H_
#define CANON_CORE_TRACE_USAGE_LOG_H_

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "core/rewrite/observer.h"
#include "core/trace/record.pb.h"
#include "llvm/ADT/DenseSet.h"

namespace canon {

class UsageLog final : public Observer {
 public:
  Verdict BeforePass(const PassRun& pass) override;
  void OnPatterns(const mlir::FrozenRewritePatternSet& patterns,
                  DescribePattern describe, llvm::StringRef pass) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;

  // Takes over what `other` has noted.
  void MergeFrom(UsageLog& other);

  // `run` is the trace of the same execution, and gives the steps and times.
  record::Usage Report(const record::Run& run) const;

 private:
  // This is the pass, the pattern and its op, as in record::PatternUse.
  using Key = std::tuple<std::string, std::string, std::string>;

  struct Use {
    PatternInfo pattern;
    bool was_tried = false;
  };

  Use& Note(llvm::StringRef pass, const PatternInfo& pattern,
            llvm::StringRef op);

  std::map<Key, Use, std::less<>> uses_;
  // A pass on functions brings the same set of patterns for each of them.
  std::set<size_t> known_sets_;
  // The driver that runs has tried these patterns on ops of these names.
  llvm::DenseSet<std::pair<const PatternInfo*, mlir::OperationName>> tried_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_USAGE_LOG_H_
