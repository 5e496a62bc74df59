// How a server is set up. It is a plain value.

#ifndef CANON_SERVER_RUNTIME_OPTIONS_H_
#define CANON_SERVER_RUNTIME_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "core/driver/engine_options.h"
#include "proto/transport/address.h"
#include "server/runtime/log.h"
#include "server/runtime/plugins.h"
#include "server/runtime/queue.h"
#include "server/sandbox/parent/worker_pool.h"

namespace canon {

// These are the contents of the files, and are empty where no file was named.
struct ServerCredentials {
  std::string certificate;
  std::string key;
  std::string client_authority;
  std::vector<std::string> tokens;
};

struct ServerOptions {
  std::vector<Address> listen;
  bool is_local = false;  // See proto/transport/local_server.h.
  std::optional<Address> metrics_listen;
  ServerCredentials credentials;
  bool allow_loopback_stop = false;
  // This says whether the workers may run where the system has no seccomp.
  bool allow_unconfined = false;
  Plugins plugins;
  LogOptions log;
  std::string data_dir;
  // If this is set, the runs are stored there and not in `data_dir`. It may
  // hold a password.
  std::string postgres_url;
  int64_t max_store_bytes = int64_t{1} << 30;
  bool use_cache = true;
  int64_t cache_bytes = int64_t{32} << 20;

  // With a count of 0, the engine runs on threads of the server.
  WorkerPool::Options pool;
  Queue::Limits queue = {.max_length = 512};
  int64_t max_input_bytes = int64_t{512} << 20;
  int max_nesting = kDefaultMaxNesting;
  absl::Duration default_deadline = absl::Minutes(2);
  absl::Duration drain_delay = absl::ZeroDuration();
  absl::Duration idle_timeout = absl::InfiniteDuration();
};

}  // namespace canon

#endif  // CANON_SERVER_RUNTIME_OPTIONS_H_
