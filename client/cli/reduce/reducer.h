// Searches for a smaller module and pipeline that still go wrong.
//
// The server makes each candidate, since the client links no MLIR. A candidate
// is kept if it verifies and is interesting. It borrows its arguments.

#ifndef CANON_CLIENT_CLI_REDUCE_REDUCER_H_
#define CANON_CLIENT_CLI_REDUCE_REDUCER_H_

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "client/cli/reduce/symptom.h"

namespace canon::cli {

using Sender = std::function<absl::StatusOr<v1::CanonicalizeResponse>(
    const v1::CanonicalizeRequest&)>;

// Returns how a request goes wrong, if that is as the original did.
using Interestingness = std::function<absl::StatusOr<std::optional<Symptom>>(
    const v1::CanonicalizeRequest&)>;

struct Reduced {
  v1::CanonicalizeRequest request;
  Symptom symptom;
  int ops = 0;
  int tries = 0;
  // This says what may be private and could not be taken out.
  std::vector<std::string> kept = {};
};

// `original` is interesting, and has no split input.
absl::StatusOr<Reduced> ReduceRequest(const v1::CanonicalizeRequest& original,
                                      const Sender& send,
                                      const Interestingness& is_interesting,
                                      std::ostream& progress);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_REDUCE_REDUCER_H_
