// Converts between Abseil's status and gRPC's, which share their codes.

#ifndef CANON_PROTO_TRANSPORT_GRPC_STATUS_H_
#define CANON_PROTO_TRANSPORT_GRPC_STATUS_H_

#include <string>

#include "absl/status/status.h"
#include "grpcpp/support/status.h"

namespace canon {

inline grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message())};
}

inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()),
          status.error_message()};
}

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_GRPC_STATUS_H_
