#include "core/query/pattern_query.h"

#include "core/trace/step_names.h"
#include "llvm/ADT/STLExtras.h"

namespace canon {

PatternQuery::PatternQuery(const std::string& entry, const Catalog& catalog)
    : entry_(entry), selection_(entry), catalog_(&catalog) {}

bool PatternQuery::Selects(const PatternInfo& pattern,
                           const std::string& op) const {
  if (empty()) return false;
  if (pattern.name.starts_with(kFoldPrefix)) return pattern.name == entry_;
  // An older run does not say on which ops a pattern fired.
  return selection_.HasPattern(pattern, op) ||
         llvm::any_of(catalog_->UsesOf(pattern.name),
                      [&](const Catalog::Use& use) {
                        return (op.empty() || use.op.empty() || use.op == op) &&
                               selection_.HasPattern(use.pattern, use.op);
                      });
}

bool PatternQuery::Selects(const record::PatternUse& use) const {
  return Selects({.name = use.name(),
                  .full_name = use.full_name(),
                  .labels = {use.labels().begin(), use.labels().end()},
                  .dialect = use.dialect()},
                 use.op());
}

bool PatternQuery::Selects(const index::StepClass& steps) const {
  if (steps.kind() != v1::STEP_KIND_PATTERN)
    return StepName(steps.kind(), steps.pattern(), steps.op()) == entry_;
  return Selects({.name = steps.pattern(),
                  .full_name = steps.full_name(),
                  .labels = {},
                  .dialect = {}},
                 steps.op());
}

}  // namespace canon
