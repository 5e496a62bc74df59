// Where jobs run: in processes, or on threads of the server.

#ifndef CANON_SERVER_WORKER_WORKERS_H_
#define CANON_SERVER_WORKER_WORKERS_H_

#include <sys/types.h>

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "core/rewrite/interruption.h"
#include "server/worker/job.h"

namespace canon {

// One request's worker, for all its jobs. Not thread-safe.
class Lease {
 public:
  virtual ~Lease() = default;

  // If the job kills the worker, the answer holds that fault.
  virtual absl::StatusOr<JobReply> Perform(
      const worker::Job& job, const google::protobuf::Message& subject,
      const Interruption& interruption) = 0;
};

// Thread-safe. It must outlive its leases.
class Workers {
 public:
  virtual ~Workers() = default;

  // It is for the caller to keep to the number of workers.
  virtual std::unique_ptr<Lease> Take() = 0;

  virtual std::vector<pid_t> Pids() = 0;
};

}  // namespace canon

#endif  // CANON_SERVER_WORKER_WORKERS_H_
