// How a server is set up. A plain value.

#ifndef CANON_SERVER_OPTIONS_H_
#define CANON_SERVER_OPTIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/address.h"

namespace canon {

struct ServerOptions {
  std::vector<Address> listen;
  std::string data_dir;
  int workers = 0;
  int64_t max_input_bytes = int64_t{512} << 20;
  int64_t max_store_bytes = int64_t{1} << 30;
  absl::Duration default_deadline = absl::Minutes(2);
  absl::Duration idle_timeout = absl::InfiniteDuration();
};

}  // namespace canon

#endif  // CANON_SERVER_OPTIONS_H_
