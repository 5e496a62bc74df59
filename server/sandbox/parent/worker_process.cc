#include "server/sandbox/parent/worker_process.h"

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
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/recovery/fault.h"
#include "support/files.h"
#include "support/process.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr absl::Duration kWatchInterval = absl::Milliseconds(10);

int64_t ReadPrivateBytes(const Descriptor& statm) {
  std::array<char, 128> text = {};
  if (pread(statm.get(), text.data(), text.size() - 1, 0) <= 0) return 0;
  char* next = text.data();
  std::array<int64_t, 3> pages =
      {};  // They are the total, resident and shared.
  for (int64_t& count : pages) count = std::strtoll(next, &next, /*base=*/10);
  return (pages[1] - pages[2]) * getpagesize();
}

// Returns the processor time in a `stat` file of /proc.
absl::Duration ReadCpuTime(const std::string& path) {
  constexpr size_t kUserTime = 11;  // The fields count from after the name.
  const std::string text = ReadInput(path).value_or("");
  const std::vector<absl::string_view> fields =
      absl::StrSplit(absl::string_view(text).substr(text.rfind(')') + 1), ' ',
                     absl::SkipEmpty());
  int64_t user = 0;
  int64_t system = 0;
  const bool is_read = fields.size() > kUserTime + 1 &&
                       absl::SimpleAtoi(fields[kUserTime], &user) &&
                       absl::SimpleAtoi(fields[kUserTime + 1], &system);
  return is_read ? absl::Seconds(user + system) / sysconf(_SC_CLK_TCK)
                 : absl::ZeroDuration();
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(
    Spawner& spawner) {
  const auto failure = [] {
    return absl::ErrnoToStatus(errno, "cannot start a worker");
  };
  const Descriptor memory(memfd_create("canond-crash-record", MFD_CLOEXEC));
  if (ftruncate(memory.get(), sizeof(CrashRecord)) != 0) return failure();
  SharedCrashRecord crash_record = MapCrashRecord(memory.get());
  std::array<int, 2> ends = {};
  if (crash_record == nullptr ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return failure();
  }
  std::construct_at(crash_record.get());
  Descriptor socket(ends[0]);
  CANON_ASSIGN_OR_RETURN(const pid_t pid,
                         spawner.Fork(Descriptor(ends[1]), memory));
  return std::make_unique<WorkerProcess>(pid, std::move(socket),
                                         std::move(crash_record));
}

WorkerProcess::WorkerProcess(pid_t pid, Descriptor socket,
                             SharedCrashRecord crash_record)
    : pid_(pid),
      channel_(std::move(socket)),
      crash_record_(std::move(crash_record)),
      memory_file_(open(absl::StrCat("/proc/", pid, "/statm").c_str(),
                        O_RDONLY | O_CLOEXEC)),
      private_bytes_(ReadPrivateBytes(memory_file_)) {}

WorkerProcess::~WorkerProcess() {
  if (!reaped_) End();
}

bool WorkerProcess::IsLost() const {
  return channel_.AwaitMessage(absl::ZeroDuration()) || IsStopped();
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
  const ProgressMarker& progress = crash_record_->progress;
  const uint64_t moves = progress.moves();
  // An attempt must not be charged for the thread that frees earlier modules.
  const std::string thread =
      progress.phase() == record::PHASE_ATTEMPT
          ? absl::StrCat("/task/", crash_record_->engine_thread.load())
          : "";
  return {
      .moves = moves,
      .limit = progress.time_limit(),
      .cpu_time = ReadCpuTime(absl::StrCat("/proc/", pid_, thread, "/stat")),
      .bytes = ReadPrivateBytes(memory_file_) - private_bytes_};
}

absl::StatusOr<std::variant<Channel::Message, WorkerProcess::Death>>
WorkerProcess::Perform(const Channel::Message& task,
                       const Watchdog::Limits& limits,
                       const Interruption& interruption) {
  ProgressMarker& progress = crash_record_->progress;
  progress.Reset();
  is_used_ = true;
  Watchdog watchdog(limits);
  absl::Status interrupted;
  std::optional<Watchdog::Alarm> alarm;
  const auto proceed = [&] {
    interrupted = interruption();
    alarm = watchdog.Check(Measure());
    return interrupted.ok() && !alarm && !IsStopped();
  };
  const Channel::PollCallback callback = {kWatchInterval, proceed};
  Channel::Message reply;
  if (channel_.Send(task, callback) && channel_.Receive(reply, callback)) {
    private_bytes_ = ReadPrivateBytes(memory_file_);
    return reply;
  }

  const int status = End();
  if (!interrupted.ok()) {
    const std::string pass = progress.pass_name();
    return absl::Status(
        interrupted.code(),
        absl::StrCat(interrupted.message(), "; it ended ",
                     DescribePhase(progress.phase()),
                     pass.empty() ? "" : ", in the pass " + pass));
  }
  return Death{.fault = alarm ? ExplainAlarm(*alarm) : ExplainExit(status),
               .is_inconclusive = progress.is_inconclusive()};
}

std::optional<record::Fault> WorkerProcess::ExplainAlarm(
    const Watchdog::Alarm& alarm) const {
  const ProgressMarker& progress = crash_record_->progress;
  // The worker may have moved on between the alarm and its death.
  if (alarm.culprit && alarm.culprit != progress.moves()) return std::nullopt;
  record::Fault fault = progress.Here(alarm.cause, alarm.detail);
  if (!alarm.culprit && fault.phase() == record::PHASE_ATTEMPT) {
    fault.set_phase(record::PHASE_REWRITE);
  }
  return fault;
}

std::optional<record::Fault> WorkerProcess::ExplainExit(int status) const {
  const ProgressMarker& progress = crash_record_->progress;
  const auto crash = [&](const std::string& detail) {
    return progress.Here(v1::CAUSE_CRASH, detail);
  };
  const auto crash_by = [&](int signal) {
    const char* name = sigabbrev_np(signal);
    return crash(absl::StrCat("SIG", name != nullptr ? name : "?"));
  };
  switch (crash_record_->end) {
    case CrashRecord::End::kSignal:
      return crash_by(crash_record_->signal);
    case CrashRecord::End::kStackOverflow:
      return crash("stack overflow");
    case CrashRecord::End::kFatalError:
      crash_record_->fatal_error.back() = '\0';
      return crash(crash_record_->fatal_error.data());
    case CrashRecord::End::kOutOfMemory:
      return progress.Here(v1::CAUSE_OUT_OF_MEMORY, "an allocation failed");
    case CrashRecord::End::kSignalFromOutside:
      return std::nullopt;
    case CrashRecord::End::kUnknown:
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
