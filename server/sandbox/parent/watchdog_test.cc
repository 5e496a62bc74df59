#include "server/sandbox/parent/watchdog.h"

#include "gtest/gtest.h"

namespace canon {
namespace {

constexpr int64_t kMiB = int64_t{1} << 20;
constexpr Watchdog::Limits kLimits = {.max_memory_bytes = 100 * kMiB,
                                      .max_attempt_time = absl::Seconds(2)};

Watchdog::Reading InAttempt(uint64_t moves, int seconds, int64_t bytes = 0) {
  return {moves, {TimeoutClass::kUsual}, absl::Seconds(seconds), bytes};
}

// Returns the first whole second at which an attempt counts as hung.
int SecondsUntilHang(TimeLimit limit, int64_t bytes_per_second) {
  Watchdog watchdog(kLimits);
  int seconds = 0;
  while (!watchdog.Check(
      {1, limit, absl::Seconds(seconds), seconds * bytes_per_second})) {
    ++seconds;
  }
  return seconds;
}

TEST(WatchdogTest, AnAttemptHangsOnlyIfNothingMoves) {
  Watchdog watchdog(kLimits);
  EXPECT_FALSE(watchdog.Check(InAttempt(1, 10)));
  EXPECT_FALSE(watchdog.Check(InAttempt(2, 20)));
  EXPECT_FALSE(watchdog.Check(InAttempt(2, 24, 5 * kMiB)));
  EXPECT_FALSE(watchdog.Check(InAttempt(2, 26, 5 * kMiB)));
  EXPECT_EQ(watchdog.Check(InAttempt(2, 27, 5 * kMiB)).value().cause,
            v1::CAUSE_HANG);
}

TEST(WatchdogTest, WorkWithoutALimitNeverHangs) {
  Watchdog watchdog(kLimits);
  EXPECT_FALSE(watchdog.Check({.moves = 1}));
  EXPECT_FALSE(watchdog.Check({.moves = 1, .cpu_time = absl::Hours(1)}));
}

TEST(WatchdogTest, GrowthBuysLimitedTimeAndNoneWhereAHangIsExpected) {
  EXPECT_EQ(SecondsUntilHang({TimeoutClass::kUsual}, 0), 3);
  EXPECT_EQ(SecondsUntilHang({TimeoutClass::kUsual}, kMiB), 11);
  EXPECT_EQ(SecondsUntilHang({TimeoutClass::kShort}, kMiB), 1);
}

TEST(WatchdogTest, ALargeOpGetsMoreTime) {
  EXPECT_EQ(SecondsUntilHang({TimeoutClass::kUsual, /*scale=*/10}, 0), 21);
}

TEST(WatchdogTest, AnAttemptIsBlamedForMemoryOnlyIfItTookMostOfIt) {
  for (const int64_t before : {10, 90}) {
    Watchdog watchdog(kLimits);
    EXPECT_FALSE(watchdog.Check(InAttempt(7, 0, before * kMiB)));
    const Watchdog::Alarm alarm =
        watchdog.Check(InAttempt(7, 1, 101 * kMiB)).value();
    EXPECT_EQ(alarm.cause, v1::CAUSE_OUT_OF_MEMORY);
    EXPECT_EQ(alarm.culprit.has_value(), before == 10);
  }
}

}  // namespace
}  // namespace canon
