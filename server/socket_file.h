// The file of a Unix socket that this server listens on.
//
// gRPC deletes whatever is at a socket's path when it starts and again when it
// stops, even another server's socket. So gRPC gets a private path, and this
// class moves the socket into place once it works. It is not thread-safe.

#ifndef CANON_SERVER_SOCKET_FILE_H_
#define CANON_SERVER_SOCKET_FILE_H_

#include <sys/types.h>

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "proto/transport/address.h"

namespace canon {

class SocketFile {
 public:
  explicit SocketFile(std::string path);

  // Removes the file, unless it has been replaced.
  ~SocketFile();

  SocketFile(const SocketFile&) = delete;
  SocketFile& operator=(const SocketFile&) = delete;

  // Fails unless the path is free or holds the socket of a dead server.
  absl::Status CheckAvailable() const;

  // Returns the address where gRPC is to listen.
  const Address& staging() const { return staging_; }

  // Moves the socket into place, accessible to this user alone.
  absl::Status Publish();

 private:
  const std::string path_;
  Address staging_;
  std::optional<ino_t> published_inode_;
};

}  // namespace canon

#endif  // CANON_SERVER_SOCKET_FILE_H_
