// Turns a run into a PackedRun. That is most of the cost of storing a run, so a
// worker does it, and begins while the output is still being printed.
//
// It owns the record, in an arena. It is not thread-safe.

#ifndef CANON_CORE_TRACE_PACKER_H_
#define CANON_CORE_TRACE_PACKER_H_

#include <optional>

#include "absl/status/statusor.h"
#include "core/trace/record.pb.h"

namespace canon {

class Packer {
 public:
  Packer();

  // The tracer fills it.
  record::Run& run() { return run_; }

  // Packs the request, the steps and the nodes, which it only reads. The
  // parallel path calls this.
  void Begin();

  // After Begin it uses a second thread, and takes the record apart.
  absl::StatusOr<record::PackedRun> Finish();

 private:
  google::protobuf::Arena arena_;
  record::Run& run_;
  std::optional<record::PackedRun> begun_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_PACKER_H_
