// Answers a large request in groups of functions. It takes from the cache the
// groups that it can, and shares out the rest among the idle workers.

#ifndef CANON_SERVER_RPC_GROUPS_H_
#define CANON_SERVER_RPC_GROUPS_H_

#include <optional>
#include <string>
#include <variant>
#include "absl/status/statusor.h"
#include "core/driver/executor.h"
#include "core/driver/job.h"
#include "server/rpc/backend.h"

namespace canon {

// The module does not suit groups, and has to be taken as a whole.
struct RunWhole {};

using GroupsResult = std::variant<Answer, RunWhole, RetrySerially>;

// The request must have its turn in the queue, and `executor` is its own.
// Without a `code_digest` the cache is not used.
absl::StatusOr<GroupsResult> ExecuteInGroups(
    const Backend& backend, const Job& job, Executor& executor,
    const Interruption& interruption,
    const std::optional<std::string>& code_digest);

}  // namespace canon

#endif  // CANON_SERVER_RPC_GROUPS_H_
