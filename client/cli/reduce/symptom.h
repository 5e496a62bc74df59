// What went wrong in a run, in terms that outlast edits of its input.

#ifndef CANON_CLIENT_CLI_REDUCE_SYMPTOM_H_
#define CANON_CLIENT_CLI_REDUCE_SYMPTOM_H_

#include <string>
#include <vector>

#include "canon/v1/canonicalize.pb.h"

namespace canon::cli {

struct Symptom {
  // Two runs went wrong in the same way if these are equal. It has the kind of
  // failure, and the pass, the pattern and the op where there are such.
  std::string signature;
  int line = 0;  // It is 0 if it is not known.
  // These lines are for the reader of a bug report.
  std::vector<std::string> description = {};
};

// They are in the order in which they happened. An input that is not valid has
// none.
std::vector<Symptom> SymptomsOf(const v1::CanonicalizeResponse& response);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_REDUCE_SYMPTOM_H_
