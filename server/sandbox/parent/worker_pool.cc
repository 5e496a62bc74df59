#include "server/sandbox/parent/worker_pool.h"

#include <algorithm>
#include <utility>

#include "support/status_macros.h"

namespace canon {
namespace {

// A spawner may be killed while it forks, and the next one too.
constexpr int kMaxStarts = 8;
// Idle workers are checked on, and a failed start is repeated, this often.
constexpr absl::Duration kCheckInterval = absl::Milliseconds(250);

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerPool>> WorkerPool::Start(Options options) {
  auto pool = std::make_unique<WorkerPool>(std::move(options));
  CANON_ASSIGN_OR_RETURN(Process first, pool->StartProcess());
  const absl::MutexLock lock(&pool->mutex_);
  pool->idle_.push_back(std::move(first));
  pool->maintainer_ = std::thread(&WorkerPool::Maintain, pool.get());
  return pool;
}

WorkerPool::WorkerPool(Options options)
    : options_(std::move(options)), spawner_(options_.spawner) {}

WorkerPool::~WorkerPool() {
  {
    const absl::MutexLock lock(&mutex_);
    closing_ = true;
    has_work_.Signal();
  }
  if (maintainer_.joinable()) maintainer_.join();
}

WorkerPool::Process WorkerPool::Take() {
  const absl::MutexLock lock(&mutex_);
  while (idle_.empty() && starting_) start_ended_.Wait(&mutex_);
  ++leases_;
  if (idle_.empty()) return nullptr;
  Process process = std::move(idle_.back());
  idle_.pop_back();
  return process;
}

WorkerPool::Process WorkerPool::ExchangeForUnused(Process process) {
  const absl::MutexLock lock(&mutex_);
  const auto find_unused = [this]() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_) {
    return std::ranges::find_if(
        idle_, [](const Process& each) { return !each->is_used(); });
  };
  while (find_unused() == idle_.end() && starting_) start_ended_.Wait(&mutex_);
  idle_.push_back(std::move(process));
  if (const auto unused = find_unused(); unused != idle_.end()) {
    Process found = std::move(*unused);
    idle_.erase(unused);
    return found;
  }
  DiscardLocked(std::move(idle_.front()));
  idle_.pop_front();
  return nullptr;
}

std::vector<pid_t> WorkerPool::Pids() {
  const absl::MutexLock lock(&mutex_);
  return {pids_.begin(), pids_.end()};
}

absl::StatusOr<WorkerPool::Process> WorkerPool::StartProcess() {
  absl::StatusOr<Process> process = WorkerProcess::Start(spawner_);
  for (int starts = 1; starts < kMaxStarts && absl::IsAborted(process.status());
       ++starts) {
    process = WorkerProcess::Start(spawner_);
  }
  if (!process.ok()) return absl::UnavailableError(process.status().message());
  const absl::MutexLock lock(&mutex_);
  pids_.insert((*process)->pid());
  return process;
}

void WorkerPool::Retire(Process process, const std::string& reason) {
  options_.on_loss(reason);
  Discard(std::move(process));
}

void WorkerPool::Discard(Process process) {
  const absl::MutexLock lock(&mutex_);
  DiscardLocked(std::move(process));
}

void WorkerPool::DiscardLocked(Process process) {
  pids_.erase(process->pid());
  retired_.push_back(std::move(process));  // A large one is slow to end.
  has_work_.Signal();
}

void WorkerPool::Return(Process process) {
  if (process != nullptr && process->private_bytes() > options_.recycle_bytes) {
    Retire(std::exchange(process, nullptr), "recycled");
  }
  const absl::MutexLock lock(&mutex_);
  --leases_;
  if (process != nullptr) {
    idle_.push_back(std::move(process));
  } else {
    has_work_.Signal();
  }
}

WorkerPool::Process WorkerPool::TakeLost() {
  const auto lost = std::ranges::find_if(
      idle_, [](const Process& process) { return process->IsLost(); });
  if (lost == idle_.end()) return nullptr;
  Process process = std::move(*lost);
  idle_.erase(lost);
  return process;
}

void WorkerPool::Maintain() {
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
        has_work_.WaitWithTimeout(&mutex_, kCheckInterval);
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

}  // namespace canon
