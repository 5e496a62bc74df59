#include "server/worker/pool.h"

#include <deque>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "proto/messages/enum_words.h"
#include "server/worker/process.h"
#include "server/worker/spawner.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// How often one job may lose its worker through no fault of its own.
constexpr int kMaxMishaps = 8;

// How often idle workers are checked on, and a failed start is tried again.
constexpr absl::Duration kRound = absl::Milliseconds(250);

class Pool final : public Workers {
 public:
  explicit Pool(PoolOptions options)
      : options_(std::move(options)), spawner_(options_.command) {}

  ~Pool() override;

  absl::Status Open();
  std::unique_ptr<Lease> Take() override;
  std::vector<pid_t> Pids() override;

 private:
  class ProcessLease;
  using Process = std::unique_ptr<WorkerProcess>;

  absl::StatusOr<Process> StartProcess();
  void Retire(Process process, const std::string& reason);
  // Ends a lease. `process` is null if it has none.
  void Return(Process process);
  void KeepUp();
  Process TakeLost() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const PoolOptions options_;
  Spawner spawner_;

  absl::Mutex mutex_;
  absl::CondVar has_chore_;
  absl::CondVar start_ended_;
  // The last one used comes last and is taken first, as its contexts are warm.
  std::deque<Process> idle_ ABSL_GUARDED_BY(mutex_);
  std::vector<Process> retired_ ABSL_GUARDED_BY(mutex_);
  std::set<pid_t> pids_ ABSL_GUARDED_BY(mutex_);
  int leases_ ABSL_GUARDED_BY(mutex_) = 0;
  bool starting_ ABSL_GUARDED_BY(mutex_) = false;
  bool closing_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread keeper_;
};

class Pool::ProcessLease final : public Lease {
 public:
  ProcessLease(Pool& pool, Process process)
      : pool_(pool),
        process_(std::move(process)),
        is_own_(process_ == nullptr || !process_->is_used()) {}

  ~ProcessLease() override { pool_.Return(std::move(process_)); }

  absl::StatusOr<JobReply> Perform(const worker::Job& job,
                                   const google::protobuf::Message& subject,
                                   const Interruption& interruption) override {
    const Channel::Letter letter = {job.SerializeAsString(),
                                    subject.SerializeAsString()};
    for (int mishaps = 0; mishaps < kMaxMishaps; ++mishaps) {
      CANON_RETURN_IF_ERROR(interruption());
      if (process_ == nullptr) {
        CANON_ASSIGN_OR_RETURN(process_, pool_.StartProcess());
        is_own_ = true;
      }
      auto outcome =
          process_->Perform(letter, pool_.options_.limits, interruption);
      if (!outcome.ok()) {
        pool_.Retire(std::move(process_), "interrupted");
        return outcome.status();
      }
      if (auto* reply = std::get_if<JobReply>(&*outcome)) {
        return std::move(*reply);
      }
      const auto& fault = std::get<WorkerProcess::Death>(*outcome);
      pool_.Retire(std::move(process_),
                   fault ? ToWord(fault->cause()) : "killed");
      // An earlier request may have spoilt the worker, so a crash has to recur
      // in one that has seen no other.
      if (fault && (is_own_ || fault->on_shortcut() ||
                    fault->cause() != v1::CAUSE_CRASH)) {
        JobReply reply;
        *reply.result.mutable_fault() = *fault;
        return reply;
      }
    }
    return absl::AbortedError(
        absl::StrCat("the request's worker was killed ", kMaxMishaps,
                     " times; the server's machine may be short of memory"));
  }

 private:
  Pool& pool_;
  Process process_;
  bool is_own_;
};

Pool::~Pool() {
  {
    const absl::MutexLock lock(&mutex_);
    closing_ = true;
    has_chore_.Signal();
  }
  if (keeper_.joinable()) keeper_.join();
}

absl::Status Pool::Open() {
  CANON_ASSIGN_OR_RETURN(Process first, StartProcess());
  const absl::MutexLock lock(&mutex_);
  idle_.push_back(std::move(first));
  keeper_ = std::thread([this] { KeepUp(); });
  return absl::OkStatus();
}

std::unique_ptr<Lease> Pool::Take() {
  const absl::MutexLock lock(&mutex_);
  while (idle_.empty() && starting_) start_ended_.Wait(&mutex_);
  ++leases_;
  Process process;
  if (!idle_.empty()) {
    process = std::move(idle_.back());
    idle_.pop_back();
  }
  return std::make_unique<ProcessLease>(*this, std::move(process));
}

std::vector<pid_t> Pool::Pids() {
  const absl::MutexLock lock(&mutex_);
  return {pids_.begin(), pids_.end()};
}

absl::StatusOr<Pool::Process> Pool::StartProcess() {
  absl::StatusOr<Process> process = WorkerProcess::Start(spawner_);
  for (int mishaps = 1;
       mishaps < kMaxMishaps && absl::IsAborted(process.status()); ++mishaps) {
    process = WorkerProcess::Start(spawner_);
  }
  if (!process.ok()) return absl::UnavailableError(process.status().message());
  const absl::MutexLock lock(&mutex_);
  pids_.insert((*process)->pid());
  return process;
}

void Pool::Retire(Process process, const std::string& reason) {
  options_.on_loss(reason);
  const absl::MutexLock lock(&mutex_);
  pids_.erase(process->pid());
  retired_.push_back(std::move(process));  // A large one is slow to end.
  has_chore_.Signal();
}

void Pool::Return(Process process) {
  if (process != nullptr && process->private_bytes() > options_.recycle_bytes) {
    Retire(std::exchange(process, nullptr), "recycled");
  }
  const absl::MutexLock lock(&mutex_);
  --leases_;
  if (process != nullptr) {
    idle_.push_back(std::move(process));
  } else {
    has_chore_.Signal();
  }
}

Pool::Process Pool::TakeLost() {
  const auto lost = std::ranges::find_if(
      idle_, [](const Process& process) { return process->IsLost(); });
  if (lost == idle_.end()) return nullptr;
  Process process = std::move(*lost);
  idle_.erase(lost);
  return process;
}

void Pool::KeepUp() {
  bool start_failed = false;
  while (true) {
    std::vector<Process> retired;
    Process lost;
    bool start = false;
    {
      const absl::MutexLock lock(&mutex_);
      if (closing_) return;
      retired.swap(retired_);
      lost = TakeLost();
      start = starting_ = !std::exchange(start_failed, false) &&
                          std::ssize(idle_) + leases_ < options_.count;
      if (retired.empty() && lost == nullptr && !start) {
        has_chore_.WaitWithTimeout(&mutex_, kRound);
      }
    }
    if (lost != nullptr) Retire(std::move(lost), "killed");
    if (!start) continue;
    absl::StatusOr<Process> process = StartProcess();
    start_failed = !process.ok();
    const absl::MutexLock lock(&mutex_);
    if (process.ok()) idle_.push_front(*std::move(process));
    starting_ = false;
    start_ended_.SignalAll();
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Workers>> StartWorkerPool(PoolOptions options) {
  auto pool = std::make_unique<Pool>(std::move(options));
  CANON_RETURN_IF_ERROR(pool->Open());
  return pool;
}

}  // namespace canon
