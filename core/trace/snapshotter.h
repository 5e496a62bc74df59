// The observer that takes snapshots.
//
// It serves one module's rewrite, and borrows its arguments. It is not
// thread-safe.

#ifndef CANON_CORE_TRACE_SNAPSHOTTER_H_
#define CANON_CORE_TRACE_SNAPSHOTTER_H_

#include <cstddef>
#include <map>
#include <string>

#include "core/ir/module.h"
#include "core/rewrite/observer.h"
#include "core/trace/op_lines.h"
#include "core/trace/snapshots.h"
#include "llvm/ADT/DenseMap.h"

namespace canon {

class Snapshotter final : public Observer {
 public:
  // `bytes` is the size of `snapshots`, which earlier modules may have added
  // to.
  Snapshotter(const Module& module, const SnapshotRequest& request,
              Snapshots& snapshots, size_t& bytes);

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;
  Verdict BeforePass(const PassRun& pass) override;
  void OnRollback(int64_t first_step,
                  llvm::ArrayRef<mlir::Operation*> restored) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;

  void notifyOperationInserted(mlir::Operation* op,
                               mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationModified(mlir::Operation* op) override;
  void notifyOperationErased(mlir::Operation* op) override;
  void notifyBlockErased(mlir::Block* block) override;

 private:
  struct Touch {
    mlir::Operation* op = nullptr;  // It is null once the op is erased.
    bool moved = false;
  };

  bool Full() const { return bytes_ > request_.max_bytes; }
  bool Wants(int64_t step) const { return !Full() && request_.wants(step); }
  std::string Cut(std::string text) const;
  std::string PrintModule() const;
  void KeepIrBefore(int64_t step);
  std::string UpdateLines(const Attempt& attempt);

  const Module& module_;
  const SnapshotRequest& request_;
  Snapshots& snapshots_;
  size_t& bytes_;

  OpIds* ids_ = nullptr;
  OpLines lines_;
  // This holds each op as the last step left it, since no observer is told
  // before an op changes.
  llvm::DenseMap<OpId, std::string> line_of_;
  std::map<OpId, Touch> touched_;
  bool is_uncommitted_ = false;
  bool is_in_pass_ = false;
  int64_t steps_ = 0;
  std::string module_text_;  // It is empty unless it is up to date.
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_SNAPSHOTTER_H_
