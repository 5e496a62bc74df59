#include "server/worker/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/recovery/fault.h"
#include "support/process.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr absl::Duration kWatchInterval = absl::Milliseconds(10);

int64_t ReadPrivateBytes(const Descriptor& statm) {
  std::array<char, 128> text = {};
  if (pread(statm.get(), text.data(), text.size() - 1, 0) <= 0) return 0;
  char* next = text.data();
  std::array<int64_t, 3> pages = {};  // All, resident, and shared of those.
  for (int64_t& count : pages) count = std::strtoll(next, &next, /*base=*/10);
  return (pages[1] - pages[2]) * getpagesize();
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(
    Spawner& spawner) {
  const auto failure = [] {
    return absl::ErrnoToStatus(errno, "cannot start a worker");
  };
  const Descriptor memory(memfd_create("canond-vitals", MFD_CLOEXEC));
  if (ftruncate(memory.get(), sizeof(Vitals)) != 0) return failure();
  SharedVitals vitals = MapVitals(memory.get());
  std::array<int, 2> ends = {};
  if (vitals == nullptr ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return failure();
  }
  std::construct_at(vitals.get());
  Descriptor socket(ends[0]);
  CANON_ASSIGN_OR_RETURN(const pid_t pid,
                         spawner.Fork(Descriptor(ends[1]), memory));
  return std::make_unique<WorkerProcess>(pid, std::move(socket),
                                         std::move(vitals));
}

WorkerProcess::WorkerProcess(pid_t pid, Descriptor socket, SharedVitals vitals)
    : pid_(pid),
      channel_(std::move(socket)),
      vitals_(std::move(vitals)),
      memory_file_(open(absl::StrCat("/proc/", pid, "/statm").c_str(),
                        O_RDONLY | O_CLOEXEC)),
      private_bytes_(ReadPrivateBytes(memory_file_)) {}

WorkerProcess::~WorkerProcess() {
  if (!reaped_) End();
}

bool WorkerProcess::IsLost() const {
  return channel_.AwaitLetter(absl::ZeroDuration()) || IsStopped();
}

bool WorkerProcess::IsStopped() const {
  siginfo_t stop = {};
  waitid(P_PID, pid_, &stop, WSTOPPED | WNOHANG | WNOWAIT);
  return stop.si_pid != 0;
}

int WorkerProcess::End() {
  kill(pid_, SIGKILL);
  reaped_ = true;
  return Reap(pid_);
}

Watchdog::Reading WorkerProcess::Measure() const {
  clockid_t clock = 0;
  timespec used = {};
  if (clock_getcpuclockid(pid_, &clock) == 0) clock_gettime(clock, &used);
  return {.moves = vitals_->beacon.moves(),
          .in_attempt = vitals_->beacon.phase() == record::PHASE_ATTEMPT ||
                        vitals_->beacon.on_shortcut(),
          .bytes = ReadPrivateBytes(memory_file_) - private_bytes_,
          .cpu_time = absl::DurationFromTimespec(used),
          .pace = vitals_->beacon.pace()};
}

absl::StatusOr<std::variant<JobReply, WorkerProcess::Death>>
WorkerProcess::Perform(const Channel::Letter& job,
                       const Watchdog::Limits& limits,
                       const Interruption& interruption) {
  Beacon& beacon = vitals_->beacon;
  beacon.BeginTry();
  is_used_ = true;
  Watchdog watchdog(limits, job.body.size());
  absl::Status interrupted;
  std::optional<Watchdog::Alarm> alarm;
  const Channel::Patience patience = {.interval = kWatchInterval, .lasts = [&] {
                                        interrupted = interruption();
                                        alarm = watchdog.Check(Measure());
                                        return interrupted.ok() && !alarm &&
                                               !IsStopped();
                                      }};
  Channel::Letter letter;
  JobReply reply;
  if (channel_.Send(job, patience) && channel_.Receive(letter, patience) &&
      reply.result.ParseFromString(letter.header) &&
      reply.response.ParseFromString(letter.body)) {
    private_bytes_ = ReadPrivateBytes(memory_file_);
    return reply;
  }

  const int status = End();
  if (!interrupted.ok()) {
    return absl::Status(interrupted.code(),
                        absl::StrCat(interrupted.message(), "; it ended ",
                                     DescribePhase(beacon.phase())));
  }
  if (!alarm) return Autopsy(status);
  record::Fault fault = beacon.Here(alarm->cause, alarm->detail);
  const bool moved_on = alarm->attempt && alarm->attempt != beacon.moves();
  if (moved_on) return Death();
  if (!alarm->attempt && fault.phase() == record::PHASE_ATTEMPT) {
    fault.set_phase(record::PHASE_REWRITE);
  }
  return fault;
}

WorkerProcess::Death WorkerProcess::Autopsy(int status) const {
  const Beacon& beacon = vitals_->beacon;
  const auto crash = [&](const std::string& detail) {
    return beacon.Here(v1::CAUSE_CRASH, detail);
  };
  const auto crash_by = [&](int signal) {
    const char* name = sigabbrev_np(signal);
    return crash(absl::StrCat("SIG", name != nullptr ? name : "?"));
  };
  switch (vitals_->end) {
    case Vitals::End::kSignal:
      return crash_by(vitals_->signal);
    case Vitals::End::kStackOverflow:
      return crash("stack overflow");
    case Vitals::End::kFatalError:
      vitals_->last_words.back() = '\0';
      return crash(vitals_->last_words.data());
    case Vitals::End::kOutOfMemory:
      return beacon.Here(v1::CAUSE_OUT_OF_MEMORY, "an allocation failed");
    case Vitals::End::kSignalFromOutside:
      return std::nullopt;
    case Vitals::End::kUnknown:
      break;
  }
  if (WIFEXITED(status)) {
    return crash(absl::StrCat("exit status ", WEXITSTATUS(status)));
  }
  // The handler cannot run on a ruined stack.
  if (WTERMSIG(status) == SIGSEGV) return crash_by(SIGSEGV);
  return std::nullopt;
}

}  // namespace canon
