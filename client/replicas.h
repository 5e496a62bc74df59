// From the addresses of one or more equal servers to what gRPC needs to balance
// calls over them. A plain value.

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
  // `text` is an address, or several with commas between. Fails with
  // UNAVAILABLE if none of several hosts is known.
  static absl::StatusOr<Replicas> Find(const std::string& text);

  const std::vector<Address>& addresses() const { return addresses_; }

  // Lists them all, from number `first` round to the one before it.
  std::string ToGrpcTarget(size_t first) const;

  // The service config: retries, and the choice of a replica for each call.
  // Without `take_turns`, all calls go to the first that can be reached.
  std::string GrpcConfig(bool take_turns) const;

 private:
  std::vector<Address> addresses_;
  std::string scheme_;
  // For each address that has any, as the scheme spells them.
  std::vector<std::string> endpoints_;
};

// How many addresses `text` lists.
size_t CountReplicas(const std::string& text);

}  // namespace canon

#endif  // CANON_CLIENT_REPLICAS_H_
