#include "server/worker/spawner.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <optional>

#include "core/engine.h"
#include "server/worker/sandbox.h"
#include "server/worker/worker_main.h"
#include "support/process.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// The spawner's end of the line. Orders come in, and process ids or negated
// error numbers go out.
constexpr int kLine = 3;

constexpr int kPollMilliseconds = 50;
constexpr int kMaxPolls = 1200;

// A message of one byte, which carries a worker's descriptors.
struct Order {
  using Numbers = std::array<int, 2>;

  Order() {
    message.msg_iov = &part;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }

  cmsghdr& rights() { return *CMSG_FIRSTHDR(&message); }

  char byte = 0;
  iovec part = {&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Numbers))> control = {};
  msghdr message = {};
};

// Nothing if the spawner is dead, stopped or stuck.
std::optional<pid_t> PlaceOrder(pid_t spawner, int line,
                                Order::Numbers numbers) {
  Order order;
  order.rights().cmsg_len = CMSG_LEN(sizeof(numbers));
  order.rights().cmsg_level = SOL_SOCKET;
  order.rights().cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(&order.rights()), numbers.data(), sizeof(numbers));
  if (sendmsg(line, &order.message, MSG_NOSIGNAL) != 1) return std::nullopt;

  pollfd wait = {.fd = line, .events = POLLIN, .revents = 0};
  for (int polls = 0; poll(&wait, 1, kPollMilliseconds) <= 0; ++polls) {
    siginfo_t stop = {};
    waitid(P_PID, spawner, &stop, WSTOPPED | WNOHANG);
    if (stop.si_pid != 0 || polls == kMaxPolls) return std::nullopt;
  }
  pid_t reply = 0;
  if (read(line, &reply, sizeof(reply)) != sizeof(reply)) return std::nullopt;
  return reply;
}

}  // namespace

absl::Status RunSpawner(const EngineOptions& options) {
  const pid_t server = getppid();
  prctl(PR_SET_NAME, "canond-spawner");
  // When the machine runs out of memory, a worker is the thing to lose.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  Engine engine(options);
  auto* const forked =
      static_cast<pid_t*>(mmap(nullptr, sizeof(pid_t), PROT_READ | PROT_WRITE,
                               MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  if (forked == MAP_FAILED)
    return absl::ErrnoToStatus(errno, "cannot map memory");
  CANON_RETURN_IF_ERROR(SandboxSpawner());
  // What MLIR prints may quote IR, which has no place in the server's log. A
  // sanitizer's reports do.
#if !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)
  dup2(STDOUT_FILENO, STDERR_FILENO);
#endif

  while (true) {
    Order order;
    if (recvmsg(kLine, &order.message, 0) != 1) _exit(0);
    Order::Numbers numbers = {};
    std::memcpy(numbers.data(), CMSG_DATA(&order.rights()), sizeof(numbers));
    Descriptor socket(numbers[0]);
    Descriptor vitals(numbers[1]);

    *forked = -EAGAIN;
    const pid_t parent = fork();
    if (parent == 0) {
      close(kLine);
      const pid_t worker = fork();
      if (worker == 0) {
        munmap(forked, sizeof(pid_t));
        RunWorker(engine, server, std::move(socket), std::move(vitals));
      }
      *forked = worker > 0 ? worker : -errno;
      _exit(0);
    }
    if (parent > 0) Reap(parent);
    if (write(kLine, forked, sizeof(pid_t)) != sizeof(pid_t)) _exit(0);
  }
}

Spawner::~Spawner() {
  const absl::MutexLock lock(&mutex_);
  End();
}

absl::StatusOr<pid_t> Spawner::Fork(const Descriptor& socket,
                                    const Descriptor& vitals) {
  const absl::MutexLock lock(&mutex_);
  if (pid_ == 0) CANON_RETURN_IF_ERROR(Start());
  const std::optional<pid_t> reply =
      PlaceOrder(pid_, line_.get(), {socket.get(), vitals.get()});
  if (!reply) {
    End();
    return absl::AbortedError("the process that starts workers has ended");
  }
  if (*reply <= 0) return absl::ErrnoToStatus(-*reply, "cannot start a worker");
  return *reply;
}

absl::Status Spawner::Start() {
  std::array<int, 2> ends = {};
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot start a worker");
  }
  line_ = Descriptor(ends[0]);
  const Descriptor its_end(ends[1]);
  std::vector<std::string> words = {"canond", kSpawnerFlag};
  words.insert(words.end(), command_.begin() + 1, command_.end());
  // Detached, so that Ctrl-C leaves the workers to finish their requests.
  CANON_ASSIGN_OR_RETURN(
      pid_, Spawn({.words = std::move(words),
                   .program = command_.front(),
                   .descriptors = {-1, -1, STDERR_FILENO, its_end.get()},
                   .detached = true,
                   .withheld_variable = "PGPASSWORD"}));
  return absl::OkStatus();
}

void Spawner::End() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  Reap(std::exchange(pid_, 0));
}

}  // namespace canon
