#include "server/worker/watchdog.h"

#include "absl/strings/str_cat.h"

namespace canon {
namespace {

// A fold of large weights, or the simplification of a whole module's regions,
// is one attempt. So the limit grows by its own size for each of these.
constexpr double kInputBytesPerLimit = 100'000;

constexpr int64_t kNoticeableGrowth = int64_t{1} << 20;
constexpr int kGrowthAllowance = 5;
constexpr int kFeedbackDiscount = 8;

}  // namespace

Watchdog::Watchdog(const Limits& limits, size_t input_bytes)
    : max_bytes_(limits.max_memory_bytes),
      max_attempt_time_(
          limits.max_attempt_time *
          (1 + static_cast<double>(input_bytes) / kInputBytesPerLimit)) {}

std::optional<Watchdog::Alarm> Watchdog::Check(const Reading& now) {
  if (!last_move_ || now.moves != last_move_->moves) {
    last_move_ = last_progress_ = now;
  } else if (now.bytes >= last_progress_.bytes + kNoticeableGrowth) {
    last_progress_ = now;
  }

  if (now.bytes > max_bytes_) {
    // In a run that grows bit by bit, the last attempt is a bystander.
    const bool took_most =
        now.in_attempt && now.bytes - last_move_->bytes > max_bytes_ / 2;
    return Alarm{
        v1::CAUSE_OUT_OF_MEMORY,
        absl::StrCat("the server's --max-memory-bytes is ", max_bytes_),
        took_most ? std::optional(now.moves) : std::nullopt};
  }
  const absl::Duration longest = now.pace == Pace::kQuick
                                     ? max_attempt_time_ / kFeedbackDiscount
                                     : max_attempt_time_ * kGrowthAllowance;
  if (now.in_attempt && now.pace != Pace::kAny &&
      (now.cpu_time - last_progress_.cpu_time > max_attempt_time_ ||
       now.cpu_time - last_move_->cpu_time > longest)) {
    return Alarm{v1::CAUSE_HANG, "past the server's --max-attempt-time",
                 now.moves};
  }
  return std::nullopt;
}

}  // namespace canon
