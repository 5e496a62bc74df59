// The observer that takes a snapshot of each run of a pass. Without a pipeline,
// the whole rewrite is one such run.
//
// It serves one module's rewrite, and borrows its arguments. It is not
// thread-safe.

#ifndef CANON_CORE_TRACE_PASS_SNAPSHOTTER_H_
#define CANON_CORE_TRACE_PASS_SNAPSHOTTER_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/ir/module.h"
#include "core/rewrite/observer.h"
#include "core/trace/snapshots.h"

namespace canon {

class PassSnapshotter final : public Observer {
 public:
  // `bytes` is the size of `snapshots`, which earlier modules may have added
  // to.
  PassSnapshotter(const Module& module, const SnapshotRequest& request,
                  Snapshots& snapshots, size_t& bytes)
      : module_(module),
        request_(request),
        snapshots_(snapshots),
        bytes_(bytes) {}

  Verdict BeforePass(const PassRun& pass) override;
  void AfterPass(const PassRun&) override { End(); }
  Verdict BeforeAttempt(const Attempt& attempt) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;
  void AfterRewrite(mlir::Operation*) override { End(); }

 private:
  void Begin(mlir::Operation* op, int64_t first_step);
  void End();
  std::string Print() const;

  const Module& module_;
  const SnapshotRequest& request_;
  Snapshots& snapshots_;
  size_t& bytes_;

  bool has_begun_ = false;
  // The pass runs on this op. It is null if that run is not wanted.
  mlir::Operation* op_ = nullptr;
  std::string ir_before_;
  int64_t last_step_ = 0;  // It is 0 until the pass takes one.
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_PASS_SNAPSHOTTER_H_
