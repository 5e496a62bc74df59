#include "server/sandbox/child/worker.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "core/driver/execute.h"
#include "core/driver/execute_group.h"
#include "core/driver/replay.h"
#include "core/index/unpack.h"
#include "llvm/Support/thread.h"
#include "server/runtime/heap.h"
#include "server/sandbox/channel.h"
#include "server/sandbox/child/crash_handler.h"
#include "server/sandbox/child/memory_console.h"
#include "server/sandbox/child/seccomp.h"
#include "server/sandbox/crash_record.h"
#include "server/sandbox/messages.pb.h"
#include "support/status_macros.h"

namespace canon {
namespace {

absl::Status Serialize(const google::protobuf::Message& message,
                       std::string& bytes) {
  if (message.SerializeToString(&bytes)) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "the result is larger than the 2 GiB that a response can hold");
}

class Worker {
 public:
  Worker(CompilerInstance& compiler, MlirGlobals& globals, Descriptor socket,
         ProgressMarker& progress, MemoryConsole& console)
      : compiler_(compiler),
        globals_(globals),
        channel_(std::move(socket)),
        progress_(progress),
        console_(console) {}

  // Returns false once the server is gone.
  bool ServeOne() {
    if (!channel_.AwaitMessage(kTrimDelay)) {
      compiler_.RunOnEachHelper(TrimHeap);
      TrimHeap();
    }
    Channel::Message received;
    sandbox::Task task;
    if (!channel_.Receive(received, {}) ||
        !task.ParseFromString(received.header))
      return false;
    Channel::Message sent;
    is_watching_ = false;
    absl::Status status = task.has_execute()
                              ? Execute(task.execute(), received.body, sent)
                              : Replay(task, received.body, sent);
    if (console_.TakeOverflow()) {
      status = absl::ResourceExhaustedError(
          absl::StrCat("the passes print more than ", MemoryConsole::kMaxBytes,
                       " bytes, or than the server may write to a file"));
    }
    if (!status.ok()) {
      sandbox::Reply reply;
      reply.set_code(static_cast<int>(status.code()));
      reply.set_message(std::string(status.message()));
      sent = {.header = reply.SerializeAsString(), .body = ""};
    }
    if (is_watching_) {
      // Messages merge when their bytes are joined.
      sandbox::Reply more;
      more.set_depends_on_earlier_task(globals_.EndPipeline());
      more.set_is_last_task(has_used_other_code_);
      sent.header += more.SerializeAsString();
    }
    return channel_.Send(sent, {});
  }

 private:
  Environment Prepare(const Job& job, int threads) {
    Environment environment = {.progress = progress_,
                               .threads = std::min(threads, max_threads_),
                               .console = &console_};
    is_watching_ = job.MayUseGlobals();
    if (!is_watching_) return environment;
    globals_.BeginPipeline();
    environment.on_use = [this](const void* object) {
      has_used_other_code_ |= !globals_.Watches(object);
    };
    return environment;
  }

  absl::Status Execute(const sandbox::Execute& task, std::string& body,
                       Channel::Message& sent) {
    v1::CanonicalizeRequest request;
    if (!request.ParseFromString(std::exchange(body, {}))) {
      return absl::InvalidArgumentError("the request cannot be read");
    }
    CANON_ASSIGN_OR_RETURN(
        const Job job,
        Job::From(request,
                  task.anonymous() ? Naming::kAnonymous : Naming::kNamed,
                  task.max_nesting()));
    const Environment environment = Prepare(job, task.threads());
    if (task.has_group())
      return ExecuteGroup(job, task.group(), environment, sent);
    CANON_ASSIGN_OR_RETURN(
        ExecutionResult result,
        canon::Execute(compiler_, job, task.plan(), environment));
    sandbox::Reply reply;
    if (auto* answer = std::get_if<Answer>(&result)) {
      if (answer->run) *reply.mutable_run() = *std::move(answer->run);
      CANON_RETURN_IF_ERROR(Serialize(answer->response, sent.body));
    } else if (auto* fault = std::get_if<record::Fault>(&result)) {
      *reply.mutable_fault() = std::move(*fault);
    } else {
      reply.set_retry_serially(true);
    }
    return Serialize(reply, sent.header);
  }

  absl::Status ExecuteGroup(const Job& job, const record::Group& group,
                            const Environment& environment,
                            Channel::Message& sent) {
    CANON_ASSIGN_OR_RETURN(
        const GroupExecutionResult result,
        canon::ExecuteGroup(compiler_, job, group, environment));
    if (const auto* done = std::get_if<record::GroupResult>(&result))
      return Serialize(*done, sent.body);
    sandbox::Reply reply;
    reply.set_retry_serially(true);
    return Serialize(reply, sent.header);
  }

  absl::Status Replay(const sandbox::Task& task, std::string& body,
                      Channel::Message& sent) {
    record::PackedRun packed;
    if (!packed.ParseFromString(std::exchange(body, {}))) {
      return absl::DataLossError("the stored run cannot be read");
    }
    CANON_ASSIGN_OR_RETURN(const record::Run run, Unpack(packed));
    CANON_ASSIGN_OR_RETURN(const Job job, Job::From(run.request()));
    const Environment environment = Prepare(job, /*threads=*/1);
    return task.has_replay()
               ? TakeSnapshots(task.replay(), run, environment, sent)
               : ListAttempts(task.list_attempts(), run, environment, sent);
  }

  absl::Status ListAttempts(const sandbox::ListAttempts& task,
                            const record::Run& run,
                            const Environment& environment,
                            Channel::Message& sent) {
    const AttemptQuery query = {{task.ops().begin(), task.ops().end()},
                                task.pattern()};
    CANON_ASSIGN_OR_RETURN(
        const std::vector<v1::Attempt> attempts,
        canon::ListAttempts(compiler_, run, query, environment));
    sandbox::Reply reply;
    reply.mutable_attempts()->Add(attempts.begin(), attempts.end());
    return Serialize(reply, sent.header);
  }

  absl::Status TakeSnapshots(const sandbox::Replay& task,
                             const record::Run& run,
                             const Environment& environment,
                             Channel::Message& sent) {
    const absl::flat_hash_set<int64_t> steps(task.steps().begin(),
                                             task.steps().end());
    const SnapshotRequest wanted = {
        .diffs = task.diffs(),
        .ir = task.ir(),
        .wants = [&](int64_t step) { return steps.contains(step); },
        .max_bytes = task.max_bytes(),
        .max_text_bytes = task.max_text_bytes(),
        .passes = task.passes()};
    CANON_ASSIGN_OR_RETURN(Snapshots snapshots,
                           canon::Replay(compiler_, run, wanted, environment));
    sandbox::Reply reply;
    for (auto& [step, snapshot] : snapshots) {
      sandbox::Snapshot& each = (*reply.mutable_snapshots())[step];
      each.set_diff(std::move(snapshot.diff));
      each.set_ir_before(std::move(snapshot.ir_before));
      each.set_ir_after(std::move(snapshot.ir_after));
    }
    return Serialize(reply, sent.header);
  }

  CompilerInstance& compiler_;
  MlirGlobals& globals_;
  Channel channel_;
  ProgressMarker& progress_;
  MemoryConsole& console_;
  const int max_threads_ = CompilerInstance::MaxThreads();
  bool is_watching_ = false;
  bool has_used_other_code_ = false;
};

// The death signal is tied to the parent of the moment, so it has to wait for
// the adoption. That never comes if the adopter is dead by now.
bool DieWith(pid_t adopter) {
  const absl::Time deadline = absl::Now() + absl::Seconds(10);
  while (getppid() != adopter && absl::Now() < deadline) {
    absl::SleepFor(absl::Microseconds(100));
  }
  return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == adopter;
}

}  // namespace

void RunWorker(CompilerInstance& compiler, MlirGlobals& globals,
               WorkerSetup setup) {
  prctl(PR_SET_NAME, "canond-worker");
  const SharedCrashRecord record = MapCrashRecord(setup.crash_record.get());
  const std::unique_ptr<MemoryConsole> console = MemoryConsole::Open();
  if (record == nullptr || console == nullptr ||
      (setup.adopter != 0 && !DieWith(setup.adopter)) ||
      (setup.has_seccomp && ConfineWorker() != 0)) {
    _exit(1);
  }
  llvm::thread(std::optional<unsigned>(kEngineStackBytes), [&] {
    ReportCrashesTo(*record, kEngineStackBytes);
    Worker worker(compiler, globals, std::move(setup.socket), record->progress,
                  *console);
    while (worker.ServeOne()) {
    }
    _exit(0);
  }).join();
  _exit(1);
}

}  // namespace canon
