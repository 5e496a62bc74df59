#include "server/sandbox/parent/watchdog.h"

#include "gtest/gtest.h"

namespace canon {
namespace {

constexpr int64_t kMiB = int64_t{1} << 20;
constexpr Watchdog::Limits kLimits = {.max_memory_bytes = 100 * kMiB,
                                      .max_attempt_time = absl::Seconds(2)};

Watchdog::Reading InAttempt(uint64_t moves, int seconds, int64_t bytes = 0) {
  return {moves, /*in_attempt=*/true, bytes, absl::Seconds(seconds)};
}

TEST(WatchdogTest, AnAttemptHangsOnlyIfNothingMoves) {
  Watchdog watchdog(kLimits, /*input_bytes=*/0);
  EXPECT_FALSE(watchdog.Check(InAttempt(1, 10)));
  EXPECT_FALSE(watchdog.Check(InAttempt(2, 20)));
  EXPECT_FALSE(watchdog.Check(InAttempt(2, 24, 5 * kMiB)));
  EXPECT_FALSE(watchdog.Check(InAttempt(2, 26, 5 * kMiB)));
  EXPECT_FALSE(
      watchdog.Check({2, /*in_attempt=*/false, 5 * kMiB, absl::Seconds(27)}));
  EXPECT_EQ(watchdog.Check(InAttempt(2, 27, 5 * kMiB)).value().cause,
            v1::CAUSE_HANG);
}

TEST(WatchdogTest, GrowthBuysLimitedTimeAndNoneForAnOpThatFeedsItself) {
  for (const bool near_feedback : {false, true}) {
    Watchdog watchdog(kLimits, /*input_bytes=*/0);
    int seconds = 0;
    while (!watchdog.Check({1, /*in_attempt=*/true, seconds * kMiB,
                            absl::Seconds(seconds),
                            near_feedback ? Pace::kQuick : Pace::kUsual})) {
      ++seconds;
    }
    EXPECT_EQ(seconds, near_feedback ? 1 : 11);
  }
}

TEST(WatchdogTest, ALargeInputGetsMoreTime) {
  Watchdog watchdog(kLimits, /*input_bytes=*/1'000'000);
  EXPECT_FALSE(watchdog.Check(InAttempt(1, 0)));
  EXPECT_FALSE(watchdog.Check(InAttempt(1, 22)));
  EXPECT_TRUE(watchdog.Check(InAttempt(1, 23)));
}

TEST(WatchdogTest, AnAttemptIsBlamedForMemoryOnlyIfItTookMostOfIt) {
  for (const int64_t before : {10, 90}) {
    Watchdog watchdog(kLimits, /*input_bytes=*/0);
    EXPECT_FALSE(watchdog.Check(InAttempt(7, 0, before * kMiB)));
    const Watchdog::Alarm alarm =
        watchdog.Check(InAttempt(7, 1, 101 * kMiB)).value();
    EXPECT_EQ(alarm.cause, v1::CAUSE_OUT_OF_MEMORY);
    EXPECT_EQ(alarm.attempt.has_value(), before == 10);
  }
}

}  // namespace

}  // namespace canon
