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

struct Child {
  ~Child() {
    lifeline = Descriptor();
    if (pid != 0) Reap(pid);
  }

  Descriptor lifeline;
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
  auto child = std::make_shared<Child>();
  child->lifeline = Descriptor(pipe[1]);
  const Descriptor its_input(pipe[0]);
  const Descriptor its_socket(socket[1]);
  Descriptor our_socket(socket[0]);
  if (!made) return absl::ErrnoToStatus(errno, "cannot start a local server");

  static_assert(kLocalConnection == 3);
  Command command = {
      .words = {std::filesystem::absolute(canond), kLocalServerFlag},
      .descriptors = {its_input.get(), -1, STDERR_FILENO, its_socket.get()},
      .detached = true};
  command.words.insert(command.words.end(), flags.begin(), flags.end());
  if (workers) command.words.push_back(absl::StrCat("--workers=", *workers));
  CANON_ASSIGN_OR_RETURN(child->pid, Spawn(std::move(command)));
  return Client(Connection::Over(std::move(our_socket), std::move(child)));
}

}  // namespace canon
