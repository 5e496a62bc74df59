#include "client/local_server.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "client/connection.h"
#include "proto/transport/local_server.h"
#include "support/descriptor.h"
#include "support/process.h"

namespace canon {
namespace {

// Closing the pipe ends the server. The kernel closes it if this process dies,
// so the server cannot be left behind.
struct ServerProcess {
  ~ServerProcess() {
    input_pipe = Descriptor();
    if (pid != 0) Reap(pid);
  }

  Descriptor input_pipe;
  pid_t pid = 0;
};

}  // namespace

absl::StatusOr<Client> StartLocalServer(const std::filesystem::path& canond,
                                        std::optional<int> workers,
                                        const std::vector<std::string>& flags) {
  std::array<int, 2> pipe = {-1, -1};
  std::array<int, 2> socket = {-1, -1};
  const bool made =
      pipe2(pipe.data(), O_CLOEXEC) == 0 &&
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0,
                 socket.data()) == 0;
  auto child = std::make_shared<ServerProcess>();
  child->input_pipe = Descriptor(pipe[1]);
  const Descriptor server_input(pipe[0]);
  const Descriptor server_socket(socket[1]);
  Descriptor client_socket(socket[0]);
  if (!made) return absl::ErrnoToStatus(errno, "cannot start a local server");

  static_assert(kLocalConnection == 3);
  Command command = {
      .words = {std::filesystem::absolute(canond), kLocalServerFlag},
      .descriptors = {server_input.get(), -1, STDERR_FILENO,
                      server_socket.get()},
      .detached = true};
  command.words.insert(command.words.end(), flags.begin(), flags.end());
  if (workers) command.words.push_back(absl::StrCat("--workers=", *workers));
  CANON_ASSIGN_OR_RETURN(child->pid, Spawn(std::move(command)));
  return Client(
      Connection::FromSocket(std::move(client_socket), std::move(child)));
}

}  // namespace canon
