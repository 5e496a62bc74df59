// Times the phases of a run, and shows the current one on a beacon. Not
// thread-safe.

#ifndef CANON_CORE_PHASES_H_
#define CANON_CORE_PHASES_H_

#include <array>
#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "absl/time/time.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/recovery/beacon.h"
#include "proto/messages/proto_time.h"

namespace canon {

class Phases {
 public:
  // Borrows `beacon`.
  explicit Phases(Beacon& beacon) : beacon_(beacon) {}

  // Returns `work()`. The beacon stays in `phase`, which so answers for a crash
  // in cleaning up after it.
  template <typename Work>
  decltype(auto) In(record::Phase phase, Work work) {
    beacon_.Enter(phase);
    const auto start = std::chrono::steady_clock::now();
    const absl::Cleanup stop = [&] {
      const absl::Duration time =
          absl::FromChrono(std::chrono::steady_clock::now() - start);
      times_[phase] += time;
      total_ += time;
    };
    return work();
  }

  // Returns `work()`, which another thread does during another phase.
  template <typename Work>
  auto Beside(record::Phase phase, Work work) {
    const auto start = std::chrono::steady_clock::now();
    auto result = work();
    times_[phase] += absl::FromChrono(std::chrono::steady_clock::now() - start);
    return result;
  }

  absl::Duration total() const { return total_; }

  v1::PhaseTimes Report() const {
    v1::PhaseTimes report;
    *report.mutable_setup() = ToProto(times_[record::PHASE_SETUP]);
    *report.mutable_parse() = ToProto(times_[record::PHASE_PARSE]);
    *report.mutable_verify_input() =
        ToProto(times_[record::PHASE_VERIFY_INPUT]);
    *report.mutable_rewrite() = ToProto(times_[record::PHASE_REWRITE]);
    *report.mutable_verify_output() =
        ToProto(times_[record::PHASE_VERIFY_OUTPUT]);
    *report.mutable_print() = ToProto(times_[record::PHASE_PRINT]);
    return report;
  }

 private:
  Beacon& beacon_;
  std::array<absl::Duration, record::Phase_ARRAYSIZE> times_;
  absl::Duration total_;
};

}  // namespace canon

#endif  // CANON_CORE_PHASES_H_
