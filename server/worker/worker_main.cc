#include "server/worker/worker_main.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "llvm/Support/thread.h"
#include "server/worker/channel.h"
#include "server/worker/crash_handler.h"
#include "server/worker/heap.h"
#include "server/worker/job.h"
#include "server/worker/sandbox.h"
#include "server/worker/vitals.h"

namespace canon {
namespace {

// The death signal is tied to the parent of the moment, so it has to wait for
// the adoption. That never comes if the server is dead by now.
bool DieWith(pid_t server) {
  const absl::Time patience = absl::Now() + absl::Seconds(10);
  while (getppid() != server && absl::Now() < patience) {
    absl::SleepFor(absl::Microseconds(100));
  }
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == server;
}

bool ServeOne(Engine& engine, Channel& channel, Beacon& beacon) {
  if (!channel.AwaitLetter(kLull)) {
    engine.RunOnEachHelper(TrimHeap);
    TrimHeap();
  }
  Channel::Letter letter;
  worker::Job job;
  if (!channel.Receive(letter, {}) || !job.ParseFromString(letter.header)) {
    return false;
  }
  const auto subject = NewSubject(job);
  if (!subject->ParseFromString(std::exchange(letter.body, {}))) return false;

  RunControl control;
  control.beacon = &beacon;
  static const int max_threads = Engine::MaxThreads();
  control.threads = max_threads;
  const JobReply reply = PerformJob(engine, job, *subject, control);
  return channel.Send(
      {reply.result.SerializeAsString(), reply.response.SerializeAsString()},
      {});
}

}  // namespace

void RunWorker(Engine& engine, pid_t server, Descriptor socket,
               Descriptor vitals) {
  prctl(PR_SET_NAME, "canond-worker");
  const SharedVitals shared = MapVitals(vitals.get());
  if (shared == nullptr || !DieWith(server) || !SandboxWorker().ok()) _exit(1);
  Channel channel(std::move(socket));
  llvm::thread(std::optional<unsigned>(kEngineStackBytes), [&] {
    ReportCrashesTo(*shared, kEngineStackBytes);
    while (ServeOne(engine, channel, shared->beacon)) {
    }
    _exit(0);
  }).join();
  _exit(1);
}

}  // namespace canon
