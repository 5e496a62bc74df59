#include "server/sandbox/parent/watchdog.h"

#include "absl/strings/str_cat.h"

namespace canon {
namespace {

constexpr int64_t kNoticeableGrowth = int64_t{1} << 20;
constexpr int kGrowthAllowance = 5;
constexpr int kShortDivisor = 8;

}  // namespace

std::optional<Watchdog::Alarm> Watchdog::Check(const Reading& now) {
  if (!last_move_ || now.moves != last_move_->moves) {
    last_move_ = last_progress_ = now;
  } else if (now.bytes >= last_progress_.bytes + kNoticeableGrowth) {
    last_progress_ = now;
  }

  if (now.bytes > limits_.max_memory_bytes) {
    // In a run that grows bit by bit, the last attempt is a bystander.
    const bool took_most =
        now.bytes - last_move_->bytes > limits_.max_memory_bytes / 2;
    return Alarm{v1::CAUSE_OUT_OF_MEMORY,
                 absl::StrCat("the server's --max-memory-bytes is ",
                              limits_.max_memory_bytes),
                 took_most ? std::optional(now.moves) : std::nullopt};
  }

  if (now.limit.timeout_class == TimeoutClass::kNone) return std::nullopt;
  const absl::Duration usual = limits_.max_attempt_time * now.limit.scale;
  const absl::Duration longest = now.limit.timeout_class == TimeoutClass::kShort
                                     ? usual / kShortDivisor
                                     : usual * kGrowthAllowance;
  if (now.cpu_time - last_progress_.cpu_time > usual ||
      now.cpu_time - last_move_->cpu_time > longest) {
    return Alarm{v1::CAUSE_HANG, "past the server's --max-attempt-time",
                 now.moves};
  }
  return std::nullopt;
}

}  // namespace canon
