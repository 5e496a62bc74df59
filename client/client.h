// A connection to a canond server. It links no MLIR.
//
//   absl::StatusOr<canon::Client> client = canon::Client::Connect("unix:PATH");
//   canon::v1::CanonicalizeRequest request;
//   request.set_input(text);
//   auto response = client->Canonicalize(request);
//
// Thread-safe. Copies share the connection. A call fails with UNAVAILABLE when
// the server cannot be reached, and otherwise as service.proto says.

#ifndef CANON_CLIENT_CLIENT_H_
#define CANON_CLIENT_CLIENT_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "canon/v1/service.pb.h"

namespace canon {

class Client {
 public:
  // `address` is unix:PATH or HOST:PORT. The first call opens the connection.
  static absl::StatusOr<Client> Connect(const std::string& address);

  const std::string& address() const;

  // With no timeout, the server's default deadline applies.
  absl::StatusOr<v1::CanonicalizeResponse> Canonicalize(
      const v1::CanonicalizeRequest& request,
      absl::Duration timeout = absl::InfiniteDuration()) const;

  // Returns all pages as one.
  absl::StatusOr<v1::ListPatternsResponse> ListPatterns(
      const std::vector<std::string>& filter = {}) const;

  absl::StatusOr<v1::GetServerInfoResponse> GetServerInfo() const;

  // Asks the server to exit. It may still be finishing requests on return, but
  // its Unix socket is free for another.
  absl::Status Stop() const;

 private:
  struct Connection;

  explicit Client(std::shared_ptr<Connection> connection);

  std::shared_ptr<Connection> connection_;
};

}  // namespace canon

#endif  // CANON_CLIENT_CLIENT_H_
