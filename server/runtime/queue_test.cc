#include "server/runtime/queue.h"

#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

absl::Status Never() { return absl::OkStatus(); }

TEST(QueueTest, ServesInOrderAndRefusesPastItsLimits) {
  Queue queue({.working = 1, .max_length = 3, .max_bytes = 100});
  std::optional first = queue.Enter(/*bytes=*/1000, Never).value();
  std::vector<int> order;
  std::vector<std::jthread> waiters;
  const auto line_up = [&](int number) {
    waiters.emplace_back([&, number] {
      const Queue::Turn turn = queue.Enter(30, Never).value();
      order.push_back(number);
    });
    while (queue.load().length < number) std::this_thread::yield();
  };
  const auto refusal = [&](int64_t bytes) {
    const absl::Status status = queue.Enter(bytes, Never).status();
    EXPECT_TRUE(IsOverload(status));
    return std::string(status.message());
  };
  line_up(1);
  line_up(2);
  EXPECT_THAT(refusal(41), HasSubstr("--max-queued-bytes is 100"));
  line_up(3);
  EXPECT_THAT(refusal(1), HasSubstr("--max-queue-length of 3"));

  first.reset();
  waiters.clear();
  EXPECT_THAT(order, ElementsAre(1, 2, 3));
  EXPECT_EQ(queue.load().working + queue.load().bytes, 0);
}

TEST(QueueTest, AWaiterThatGivesUpLeavesNothingBehind) {
  Queue queue({.working = 1, .max_length = 1, .max_bytes = 10});
  const Queue::Turn first = queue.Enter(0, Never).value();
  for (int i = 0; i < 2; ++i) {
    EXPECT_TRUE(absl::IsCancelled(
        queue.Enter(10, [] { return absl::CancelledError(); }).status()));
  }
}

}  // namespace

}  // namespace canon
