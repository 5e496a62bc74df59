#include "server/sandbox/parent/spawner.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "server/sandbox/spawner_protocol.h"
#include "support/process.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A spawner that is silent for a minute is stuck.
constexpr int kPollMilliseconds = 50;
constexpr int kMaxPolls = 1200;

// Each item of a batch would otherwise pay for a start that is bound to fail.
constexpr absl::Duration kRestartDelay = absl::Seconds(1);

}  // namespace

Spawner::~Spawner() {
  const absl::MutexLock lock(&mutex_);
  End();
}

absl::StatusOr<pid_t> Spawner::Fork(const Descriptor& socket,
                                    const Descriptor& crash_record) {
  const absl::MutexLock lock(&mutex_);
  if (pid_ == 0) CANON_RETURN_IF_ERROR(Start());
  const ForkRequest::Descriptors numbers = {socket.get(), crash_record.get()};
  ForkRequest request;
  request.adopter = adopts_ ? getpid() : 0;
  request.rights().cmsg_len = CMSG_LEN(sizeof(numbers));
  request.rights().cmsg_level = SOL_SOCKET;
  request.rights().cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(&request.rights()), numbers.data(), sizeof(numbers));
  // If the spawner is gone, the wait for its reply says so.
  sendmsg(socket_.get(), &request.message, MSG_NOSIGNAL);
  pid_t worker = 0;
  CANON_RETURN_IF_ERROR(Receive(&worker, sizeof(worker)));
  if (worker <= 0) return absl::ErrnoToStatus(-worker, "cannot start a worker");
  return worker;
}

absl::Status Spawner::Start() {
  if (absl::Now() < next_start_) return refusal_;
  // An emulator such as qemu-user refuses this. The workers then end when their
  // sockets close, and only their crash records say how they died.
  adopts_ = prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
  std::array<int, 2> ends = {};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot start a worker");
  }
  socket_ = Descriptor(ends[0]);
  std::vector<std::string> words = {"canond", kSpawnerFlag};
  words.insert(words.end(), options_.command.begin() + 1,
               options_.command.end());
  {
    const Descriptor its_end(ends[1]);
    static_assert(kSpawnerSocket == 3);
    // It is detached, so that Ctrl-C leaves the workers to finish their
    // requests.
    CANON_ASSIGN_OR_RETURN(
        pid_, Spawn({.words = std::move(words),
                     .program = options_.command.front(),
                     .descriptors = {-1, -1, STDERR_FILENO, its_end.get()},
                     .detached = true,
                     .denied_variable = "PGPASSWORD"}));
  }
  Greeting greeting;
  CANON_RETURN_IF_ERROR(Receive(&greeting, sizeof(greeting)));
  greeting.error.back() = '\0';
  refusal_ =
      greeting.error.front() != '\0'
          ? absl::FailedPreconditionError(
                absl::StrCat("cannot start a worker: ", greeting.error.data()))
          : options_.on_start({.code_digest = {greeting.code_digest.begin(),
                                               greeting.code_digest.end()},
                               .confinement = absl::ErrnoToStatus(
                                   greeting.seccomp_error,
                                   "cannot confine the workers with seccomp")});
  if (!refusal_.ok()) {
    End();
    next_start_ = absl::Now() + kRestartDelay;
  }
  return refusal_;
}

// Ends a spawner that is dead, stopped or stuck.
absl::Status Spawner::Receive(void* data, size_t size) {
  pollfd wait = {.fd = socket_.get(), .events = POLLIN, .revents = 0};
  siginfo_t stop = {};
  for (int polls = 0; polls < kMaxPolls && stop.si_pid == 0; ++polls) {
    if (poll(&wait, 1, kPollMilliseconds) > 0) {
      if (std::cmp_equal(read(socket_.get(), data, size), size))
        return absl::OkStatus();
      break;
    }
    waitid(P_PID, pid_, &stop, WSTOPPED | WNOHANG);
  }
  End();
  return absl::AbortedError("the process that starts workers has ended");
}

void Spawner::End() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  Reap(std::exchange(pid_, 0));
}

}  // namespace canon
