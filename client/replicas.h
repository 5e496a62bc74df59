// Turns the addresses of one or more equivalent servers into the target and the
// service config that gRPC needs to balance calls over them. Immutable.

#ifndef CANON_CLIENT_REPLICAS_H_
#define CANON_CLIENT_REPLICAS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/transport/address.h"

namespace canon {

class Replicas {
 public:
  // Parses an address or a comma-separated list, and resolves a list's host
  // names. Fails with UNAVAILABLE if none of them is known.
  static absl::StatusOr<Replicas> Find(const std::string& text);

  const std::vector<Address>& addresses() const { return addresses_; }

  // Returns a target that lists all replicas, rotated so that number `first`
  // leads.
  std::string ToGrpcTarget(size_t first) const;

  // Returns the service config, which sets the retries and the choice of a
  // replica. Without `round_robin`, all calls go to the first replica that can
  // be reached.
  std::string GrpcConfig(bool round_robin) const;

 private:
  std::vector<Address> addresses_;
  std::string scheme_;
  // Holds one entry for each address that could be resolved, in the scheme's
  // syntax.
  std::vector<std::string> endpoints_;
};

}  // namespace canon

#endif  // CANON_CLIENT_REPLICAS_H_
