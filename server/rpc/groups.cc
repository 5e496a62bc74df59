#include "server/rpc/groups.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>
#include <vector>
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "core/driver/grouped_job.h"
#include "server/cache/key.h"

namespace canon {
namespace {

class GroupScheduler {
 public:
  GroupScheduler(const Backend& backend, GroupedJob& job,
                 const Interruption& interruption,
                 const std::optional<std::string>& code_digest)
      : backend_(backend),
        job_(job),
        interruption_(interruption),
        code_digest_(code_digest),
        results_(job.size()) {}

  absl::StatusOr<GroupsResult> Run(Executor& executor) {
    {
      std::vector<std::jthread> helpers;
      const int wanted =
          std::min({static_cast<int>(job_.size()), Backend::Cores(),
                    backend_.queue.limits().working});
      for (int i = 1; i < wanted; ++i) helpers.emplace_back([this] { Help(); });
      while (RunNext(executor)) {
      }
    }
    const absl::MutexLock lock(&mutex_);
    if (early_end_) return *std::move(early_end_);
    if (std::optional<Answer> answer = job_.Join(results_))
      return *std::move(answer);
    return RunWhole();
  }

 private:
  // A helper takes a turn for one group at a time, so another request waits for
  // no more than that.
  void Help() {
    while (next_ < job_.size()) {
      const Queue::Turn turn = backend_.queue.EnterIfIdle(Backend::Cores());
      if (turn == nullptr) {
        absl::SleepFor(absl::Milliseconds(1));
      } else {
        RunNext(*backend_.NewExecutor(interruption_));
      }
    }
  }

  // Returns false if no group was left, or if this one ends the work.
  bool RunNext(Executor& executor) {
    const size_t index = next_++;
    if (index >= job_.size()) return false;
    const Job job = job_.JobAt(index);
    const record::Group& group = job_.GroupAt(index);
    record::GroupResult& result = results_[index];
    const std::string key =
        code_digest_ ? CacheKey(*code_digest_, job, group) : "";
    if (code_digest_ && backend_.cache.FindGroup(key, result)) {
      result.mutable_summary()->clear_times();
    } else if (absl::StatusOr<GroupExecutionResult> executed =
                   executor.ExecuteGroup(job, group);
               !executed.ok()) {
      return End(executed.status());
    } else if (auto* done = std::get_if<record::GroupResult>(&*executed)) {
      result = std::move(*done);
      // The worker may be the first with other code.
      if (code_digest_ && backend_.code.Digest())
        backend_.cache.KeepGroup(key, result);
    } else {
      return End(RetrySerially());
    }
    if (!result.has_output()) return End(RunWhole());
    return true;
  }

  bool End(absl::StatusOr<GroupsResult> result) {
    next_ = job_.size();
    const absl::MutexLock lock(&mutex_);
    if (!early_end_) early_end_ = std::move(result);
    return false;
  }

  const Backend& backend_;
  GroupedJob& job_;
  const Interruption& interruption_;
  const std::optional<std::string>& code_digest_;
  std::atomic<size_t> next_ = 0;
  GroupedJob::Results results_;  // Each has one writer.
  absl::Mutex mutex_;
  std::optional<absl::StatusOr<GroupsResult>> early_end_
      ABSL_GUARDED_BY(mutex_);
};

}  // namespace

absl::StatusOr<GroupsResult> ExecuteInGroups(
    const Backend& backend, const Job& job, Executor& executor,
    const Interruption& interruption,
    const std::optional<std::string>& code_digest) {
  // gRPC lets only a few threads ask about one call at a time.
  absl::Mutex asking;
  const Interruption for_helpers = [&] {
    const absl::MutexLock lock(&asking);
    return interruption();
  };
  const std::unique_ptr<GroupedJob> grouped =
      GroupedJob::From(job, backend.compiler, {});
  if (grouped == nullptr) return RunWhole();
  return GroupScheduler(backend, *grouped, for_helpers, code_digest)
      .Run(executor);
}

}  // namespace canon
