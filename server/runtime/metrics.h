// What the server counts, and the HTTP endpoint where Prometheus reads it. It
// is thread-safe.

#ifndef CANON_SERVER_RUNTIME_METRICS_H_
#define CANON_SERVER_RUNTIME_METRICS_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "proto/transport/address.h"
#include "server/cache/cache.h"
#include "server/runtime/queue.h"

namespace canon {

class Metrics {
 public:
  // It borrows its arguments.
  Metrics(const Queue& queue, const Cache& cache);
  ~Metrics();

  // Serves /metrics at `address`, and returns that with its actual port. Call
  // it at most once.
  absl::StatusOr<Address> Expose(Address address);

  void CountRequest(const std::string& rpc, const std::string& outcome,
                    absl::Duration latency);
  void CountRecovery(const std::string& cause);
  void CountRunNotStored();
  void CountWorkerRestart(const std::string& reason);

 private:
  struct State;
  const std::shared_ptr<State> state_;
  std::shared_ptr<void> endpoint_;
};

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_METRICS_H_
