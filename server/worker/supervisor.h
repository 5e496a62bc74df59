// Sees a request through: waits for a worker, and tries again there after each
// fault. It borrows its arguments. Thread-safe.

#ifndef CANON_SERVER_WORKER_SUPERVISOR_H_
#define CANON_SERVER_WORKER_SUPERVISOR_H_

#include <functional>
#include <optional>

#include "absl/status/statusor.h"
#include "core/trace/record.pb.h"
#include "core/trace/snapshots.h"
#include "server/store/store.h"
#include "server/worker/queue.h"
#include "server/worker/workers.h"

namespace canon {

class Supervisor {
 public:
  struct Finished {
    v1::CanonicalizeResponse response;
    std::optional<NewRun> run = {};  // If it was traced.
    // False if a limit on time or memory had a part in it.
    bool is_reproducible = true;
  };

  Supervisor(Queue& queue, Workers& workers, int max_nesting)
      : queue_(queue), workers_(workers), max_nesting_(max_nesting) {}

  // `request` must have passed Engine::Check.
  absl::StatusOr<Finished> Canonicalize(
      const v1::CanonicalizeRequest& request, bool anonymous,
      const Interruption& interruption,
      const std::function<void()>& on_turn = [] {});

  absl::StatusOr<Snapshots> Replay(const record::Run& run,
                                   const worker::Replay& wanted,
                                   const Interruption& interruption);

 private:
  Queue& queue_;
  Workers& workers_;
  const int max_nesting_;
};

}  // namespace canon

#endif  // CANON_SERVER_WORKER_SUPERVISOR_H_
