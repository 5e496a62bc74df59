// Finds out what a change may rest on that our semantics do not know.

#ifndef CANON_CORE_CHECK_REWRITTEN_OPS_H_
#define CANON_CORE_CHECK_REWRITTEN_OPS_H_

#include <string>
#include <vector>

#include "core/check/change.h"
#include "core/check/slice.h"

namespace canon::check {

// Returns the latitude that a rewrite of `op` has.
Latitude LatitudeOf(const Node& op);

class RewrittenOps {
 public:
  // `root` is the op that a pattern or folder was tried on, or null.
  RewrittenOps(const Node& before, const Node& after, const Change& change,
               const Node* root, const Slicer& slicer);

  Latitude latitude() const;

  // Returns the names of the ops that were rewritten and lack semantics.
  std::vector<llvm::StringRef> Uninterpreted() const;

  // Returns the names of all ops that the rewrite may know more about than we
  // do. A folder looks at no producer that is not of a kind that it knows.
  std::vector<llvm::StringRef> Doubtful(bool is_fold) const;

 private:
  // Visits the producers, and theirs, with the distance of each from 1 on.
  void VisitProducers(int max_distance,
                      llvm::function_ref<void(const Node&, int)> visit) const;

  const Change& change_;
  const Slicer& slicer_;
  // These are the root, and the ops of which there are now more or fewer.
  std::vector<const Node*> ops_;
  std::vector<Variable> operands_;
};

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_REWRITTEN_OPS_H_
