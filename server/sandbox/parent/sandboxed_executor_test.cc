// Runs the recovery loop over real worker processes, with many callers at once.

#include "server/sandbox/parent/sandboxed_executor.h"

#include <atomic>
#include <csignal>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/driver/job.h"
#include "core/driver/recovery_loop.h"
#include "core/testing/request.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/runtime/queue.h"
#include "server/sandbox/parent/worker_pool.h"
#include "support/status_macros.h"

namespace canon {
namespace {

using ::testing::HasSubstr;

class SandboxedExecutorTest : public testing::Test {
 protected:
  static constexpr int kWorkers = 3;

  absl::StatusOr<Answer> Run(
      const std::string& input,
      const Interruption& interruption = absl::OkStatus) {
    const v1::CanonicalizeRequest request = Request(input);
    CANON_ASSIGN_OR_RETURN(const Queue::Turn turn,
                           queue.Enter(/*bytes=*/0, interruption));
    SandboxedExecutor executor(*workers, interruption, /*threads=*/1);
    return RunWithRecovery(Job::From(request).value(), executor);
  }

  Queue queue{{.working = kWorkers, .max_length = 100, .max_bytes = 1 << 20}};
  const std::unique_ptr<WorkerPool> workers =
      WorkerPool::Start(
          {.count = kWorkers,
           .spawner = {.command = {"server/testing/faulty_canond"}}})
          .value();
};

TEST_F(SandboxedExecutorTest, EveryCallerGetsItsOwnAnswerAmidCrashesAndKills) {
  std::vector<std::jthread> callers;
  callers.reserve(6);
  for (int seed = 0; seed < 6; ++seed) {
    callers.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (int round = 0; round < 40; ++round) {
        const std::string mark = absl::StrCat("a.mark = ", seed * 100 + round);
        const auto luck = random() % 16;
        if (const std::vector<pid_t> pids = workers->Pids();
            luck == 0 && !pids.empty()) {
          kill(pids[random() % pids.size()], SIGKILL);
        }
        if (luck == 1) {
          int polls = 0;
          EXPECT_TRUE(absl::IsCancelled(
              Run(R"("faulty.stall"() : () -> ())", [&] {
                return ++polls < 4 ? absl::OkStatus() : absl::CancelledError();
              }).status()));
        }
        const bool crashes = luck == 2;
        const auto answer = Run(
            absl::StrCat("\"faulty.count\"() {n = 9, ", mark, "} : () -> ()\n",
                         crashes ? R"("faulty.crash"() : () -> ())" : ""));
        ASSERT_TRUE(answer.ok()) << answer.status();
        EXPECT_THAT(answer->response.output(),
                    HasSubstr(mark + " : i64, n = 0"));
        EXPECT_EQ(answer->response.recoveries_size(), crashes ? 1 : 0);
        EXPECT_EQ(answer->run.value().patterns().at("CountDown"), 9);
      }
    });
  }
  callers.clear();
  while (workers->Pids().size() != kWorkers) std::this_thread::yield();
}

TEST(WorkerPoolTest, SaysSoIfNoWorkerStarts) {
  for (const char* program : {"/nowhere", "/bin/false"}) {
    EXPECT_TRUE(absl::IsUnavailable(
        WorkerPool::Start({.spawner = {.command = {program}}}).status()));
  }
}

}  // namespace
}  // namespace canon
