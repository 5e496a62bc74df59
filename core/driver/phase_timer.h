// Times the phases of an execution, and writes the current one to a progress
// marker. Two threads may use it at once only for different phases.

#ifndef CANON_CORE_DRIVER_PHASE_TIMER_H_
#define CANON_CORE_DRIVER_PHASE_TIMER_H_

#include <array>
#include <chrono>
#include <numeric>

#include "absl/cleanup/cleanup.h"
#include "absl/time/time.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/recovery/progress_marker.h"
#include "proto/messages/proto_time.h"

namespace canon {

class PhaseTimer {
 public:
  explicit PhaseTimer(ProgressMarker& progress) : progress_(progress) {}

  // Returns `work()`. The marker stays in `phase` afterwards, so that a crash
  // while cleaning up counts against that phase.
  template <typename Work>
  decltype(auto) In(record::Phase phase, Work work) {
    progress_.Enter(phase);
    const auto start = std::chrono::steady_clock::now();
    const absl::Cleanup stop = [&] {
      times_[phase] +=
          absl::FromChrono(std::chrono::steady_clock::now() - start);
    };
    return work();
  }

  absl::Duration Total() const {
    return std::accumulate(times_.begin(), times_.end(), absl::ZeroDuration());
  }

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
  ProgressMarker& progress_;
  std::array<absl::Duration, record::Phase_ARRAYSIZE> times_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_PHASE_TIMER_H_
