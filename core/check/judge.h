// Gives a verdict on a change to one function.
//
// It tries ever wider slices, since a rewrite may rely on anything around it.
// The first slice that holds gives the verdict. Only a run of the whole
// function can refute. It serves one context, and is not thread-safe.

#ifndef CANON_CORE_CHECK_JUDGE_H_
#define CANON_CORE_CHECK_JUDGE_H_

#include "canon/v1/check.pb.h"
#include "core/check/examiner.h"

namespace canon::check {

struct Rewrite {
  const Node& before;
  const Node& after;
  const Change& change;
  // This is the op that a pattern or folder was tried on, or null.
  const Node* root = nullptr;
  bool is_fold = false;
  // This says that it may rest on other functions, as sccp does on callers.
  bool may_look_outside = false;
};

class Judge {
 public:
  explicit Judge(const Copier& copier) : copier_(copier) {}

  // The copier has made `rewrite.after`, and no copy of that function since.
  v1::Check Decide(const Rewrite& rewrite);

  Examiner& examiner() { return examiner_; }

 private:
  class Case;

  const Copier& copier_;
  Examiner examiner_;
};

v1::Check CheckWith(v1::Verdict verdict);
v1::Check NotChecked(v1::CheckGap gap);
// The finding must hold.
v1::Check CheckFrom(const Finding& finding);

}  // namespace canon::check

#endif  // CANON_CORE_CHECK_JUDGE_H_
