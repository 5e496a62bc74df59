// The supervisor over real worker processes, with many callers at once.

#include "server/sandbox/parent/sandboxed_executor.h"

#include <atomic>
#include <csignal>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/sandbox/parent/worker_pool.h"

namespace canon {
namespace {

using ::testing::HasSubstr;

class SupervisorTest : public testing::Test {
 protected:
  static constexpr int kWorkers = 3;

  absl::StatusOr<Supervisor::Finished> Run(
      const std::string& input,
      const Interruption& interruption = absl::OkStatus) {
    v1::CanonicalizeRequest request;
    request.set_input(input);
    return supervisor.Canonicalize(request, /*anonymous=*/false, interruption);
  }

  Queue queue{{.working = kWorkers, .max_length = 100, .max_bytes = 1 << 20}};
  const std::unique_ptr<Workers> workers =
      StartWorkerPool(
          {.count = kWorkers, .command = {"server/testing/faulty_canond"}})
          .value();
  Supervisor supervisor{queue, *workers, kDefaultMaxNesting};
};

TEST_F(SupervisorTest, EveryCallerGetsItsOwnAnswerAmidCrashesAndKills) {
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
          const absl::Time end = absl::Now() + absl::Milliseconds(30);
          EXPECT_TRUE(absl::IsCancelled(
              Run(R"("faulty.stall"() : () -> ())", [&] {
                return absl::Now() < end ? absl::OkStatus()
                                         : absl::CancelledError();
              }).status()));
        }
        const bool crashes = luck == 2;
        const auto finished = Run(
            absl::StrCat("\"faulty.count\"() {n = 9, ", mark, "} : () -> ()\n",
                         crashes ? R"("faulty.crash"() : () -> ())" : ""));
        ASSERT_TRUE(finished.ok()) << finished.status();
        EXPECT_THAT(finished->response.output(),
                    HasSubstr(mark + " : i64, n = 0"));
        EXPECT_EQ(finished->response.recoveries_size(), crashes ? 1 : 0);
        EXPECT_EQ(finished->run.value().packed.patterns().at("CountDown"), 9);
      }
    });
  }
  callers.clear();
  while (workers->Pids().size() != kWorkers) std::this_thread::yield();
}

TEST(PoolTest, SaysSoIfNoWorkerStarts) {
  for (const char* program : {"/nowhere", "/bin/false"}) {
    EXPECT_TRUE(
        absl::IsUnavailable(StartWorkerPool({.command = {program}}).status()));
  }
}

}  // namespace

}  // namespace canon
