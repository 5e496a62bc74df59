// Where a server listens: `unix:PATH` or `HOST:PORT`. A plain value.

#ifndef CANON_PROTO_TRANSPORT_ADDRESS_H_
#define CANON_PROTO_TRANSPORT_ADDRESS_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace canon {

struct Address {
  static absl::StatusOr<Address> Parse(absl::string_view text);

  bool is_unix() const { return !path.empty(); }

  // Whether only this machine can reach it.
  bool IsOnThisMachine() const;

  // The form that Parse reads.
  std::string ToString() const;

  // The form that gRPC reads, in which a path is part of a URI.
  std::string ToGrpcTarget() const;

  std::string path;  // Of a Unix socket; empty for TCP.
  std::string host;  // An IPv6 address keeps its brackets.
  int port = 0;
};

// Whether a process accepts connections on the Unix socket at `path`.
bool IsListening(const std::string& path);

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_ADDRESS_H_
