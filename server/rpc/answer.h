// Answers one CanonicalizeRequest, alone or in a batch. It checks the request,
// finds the answer in the cache or has it computed, and stores the run.

#ifndef CANON_SERVER_RPC_ANSWER_H_
#define CANON_SERVER_RPC_ANSWER_H_

#include "absl/status/statusor.h"
#include "canon/v1/canonicalize.pb.h"
#include "server/rpc/backend.h"
#include "server/rpc/call.h"

namespace canon {

absl::StatusOr<v1::CanonicalizeResponse> AnswerRequest(
    const Backend& backend, Call& call, const v1::CanonicalizeRequest& request);

}  // namespace canon

#endif  // CANON_SERVER_RPC_ANSWER_H_
