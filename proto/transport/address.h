// Where a server listens: `unix:PATH` or `HOST:PORT`. It is a plain value.

#ifndef CANON_PROTO_TRANSPORT_ADDRESS_H_
#define CANON_PROTO_TRANSPORT_ADDRESS_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "support/descriptor.h"

namespace canon {

struct Address {
  static absl::StatusOr<Address> Parse(absl::string_view text);

  bool is_unix() const { return !path.empty(); }

  // Returns whether only this machine can reach it.
  bool IsOnThisMachine() const;

  // Returns the form that Parse reads.
  std::string ToString() const;

  // Returns the form that gRPC reads, in which a path is part of a URI.
  std::string ToGrpcTarget() const;

  std::string path;  // It is empty for TCP.
  std::string host;  // An IPv6 address keeps its brackets.
  int port = 0;
};

// It does not wait. If the result is not open, errno says why: EAGAIN means a
// listener whose backlog is full.
Descriptor ConnectToUnixSocket(const std::string& path);

// Returns whether a process accepts connections on the Unix socket at `path`.
bool IsListening(const std::string& path);

}  // namespace canon

#endif  // CANON_PROTO_TRANSPORT_ADDRESS_H_
