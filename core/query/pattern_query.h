// An entry of disable-patterns, as a filter on stored runs and steps. It
// selects what that entry would have disabled. It is immutable, and so
// thread-safe.

#ifndef CANON_CORE_QUERY_PATTERN_QUERY_H_
#define CANON_CORE_QUERY_PATTERN_QUERY_H_

#include <string>

#include "core/index/index.pb.h"
#include "core/patterns/catalog.h"
#include "core/patterns/filter.h"
#include "core/trace/record.pb.h"

namespace canon {

class PatternQuery {
 public:
  // Selects nothing.
  PatternQuery() = default;

  // It borrows `catalog`, which knows what a step does not record: a pattern's
  // labels, and the dialect that brings it.
  PatternQuery(const std::string& entry, const Catalog& catalog);

  bool empty() const { return entry_.empty(); }

  bool Selects(const record::PatternUse& use) const;

  // A step is also selected by the name of its kind or pass.
  bool Selects(const index::StepClass& steps) const;

 private:
  bool Selects(const PatternInfo& pattern, const std::string& op) const;

  std::string entry_;
  Selection selection_;
  const Catalog* catalog_ = nullptr;
};

}  // namespace canon

#endif  // CANON_CORE_QUERY_PATTERN_QUERY_H_
