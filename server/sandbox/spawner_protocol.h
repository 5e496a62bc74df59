// How the server talks to the spawner, the process that forks workers.
//
// The spawner first sends a Greeting. After that the server sends a ForkRequest
// for each worker, and gets back a process id or a negated error number.

#ifndef CANON_SERVER_SANDBOX_SPAWNER_PROTOCOL_H_
#define CANON_SERVER_SANDBOX_SPAWNER_PROTOCOL_H_

#include <sys/socket.h>
#include <sys/types.h>

#include <array>

namespace canon {

// As its first argument, this makes the program a spawner.
inline constexpr char kSpawnerFlag[] = "--worker";

// The spawner has its end of the socket as this descriptor.
inline constexpr int kSpawnerSocket = 3;

struct Greeting {
  // If this is not empty, the spawner cannot work and exits.
  std::array<char, 512> error = {};
  std::array<char, 64> code_digest = {};  // See DigestLoadedCode.
  // If this is not 0, the spawner and its workers are not confined.
  int seccomp_error = 0;
};

// It carries a worker's socket and the memory of its crash record.
struct ForkRequest {
  using Descriptors = std::array<int, 2>;

  ForkRequest() {
    message.msg_iov = &part;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }

  cmsghdr& rights() { return *CMSG_FIRSTHDR(&message); }

  // This is the process that will adopt the worker, or 0 if none can.
  pid_t adopter = 0;
  iovec part = {&adopter, sizeof(adopter)};
  alignas(
      cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control = {};
  msghdr message = {};
};

}  // namespace canon

#endif  // CANON_SERVER_SANDBOX_SPAWNER_PROTOCOL_H_
