// The observer that writes a module's ops, steps and origins into a run.
//
// It serves one module's rewrite, and borrows its arguments. It is not
// thread-safe.

#ifndef CANON_CORE_TRACE_RECORDER_H_
#define CANON_CORE_TRACE_RECORDER_H_

#include <chrono>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/ir/source.h"
#include "core/rewrite/observer.h"
#include "core/trace/attribution.h"
#include "core/trace/block_merges.h"
#include "core/trace/changes.h"
#include "core/trace/liveness.h"
#include "core/trace/location_sources.h"
#include "core/trace/record.pb.h"
#include "core/trace/string_table.h"

namespace canon {

// Lists the ops at the end of a rewrite, in pre-order.
using OutputOps = std::vector<std::pair<mlir::Operation*, OpId>>;

class Recorder final : public Observer {
 public:
  struct Options {
    // This is the file name that the parser gave the input.
    llvm::StringRef input_name;
    // It returns where an op is in the input, unless the op is implicit.
    std::function<std::optional<Position>(mlir::Operation*)> position_of;
    bool blocks_may_merge = false;
    // If this is set, each op gets the locations of its origins when the
    // rewrite ends.
    bool fuse_locations = false;
  };

  Recorder(record::Run& run, StringTable& strings, const Options& options)
      : run_(run), strings_(strings), options_(options), sources_(run) {}

  record::Run& run() { return run_; }
  StringTable& strings() { return strings_; }
  const Options& options() const { return options_; }
  // It is filled when the rewrite ends.
  OutputOps& output_ops() { return output_ops_; }

  // Returns whether it had to look through the input's locations for an op's
  // origin.
  bool guessed_origins() const { return !input_at_.empty(); }

  // Records only the module's own op, for a caller that traces the functions
  // apart.
  void RecordRootAlone(mlir::Operation* root);

  void BeforeRewrite(mlir::Operation* root, OpIds& ids) override;
  Verdict BeforeAttempt(const Attempt& attempt) override;
  Verdict BeforePass(const PassRun& pass) override;
  void OnPassFailure(std::optional<OpId> op) override;
  void OnCopy(OpId copy, OpId original) override;
  void OnEditedInPlace(mlir::Operation* op, bool has_new_content) override;
  void OnInferredReplacement(OpId replaced, OpId replacement) override;
  void OnRollback(int64_t first_step,
                  llvm::ArrayRef<mlir::Operation*> restored) override;
  void AfterAttempt(const Attempt& attempt, bool is_step) override;
  void AfterRewrite(mlir::Operation* root) override;

  void notifyOperationInserted(mlir::Operation* op,
                               mlir::OpBuilder::InsertPoint previous) override;
  void notifyOperationModified(mlir::Operation* op) override;
  void notifyOperationReplaced(mlir::Operation* op,
                               mlir::ValueRange values) override;
  using Observer::notifyOperationReplaced;
  void notifyOperationErased(mlir::Operation* op) override;

 private:
  // This op has lost a user, and so may be left dead.
  struct Suspect {
    mlir::Operation* op;
    std::optional<OpId> parent_of_user;
  };

  record::Op& Entry(OpId id);
  Changes::Op Describe(mlir::Operation* op) const;
  void RecordInput(mlir::Operation* op, record::Op& entry);
  void RecordUnannounced(mlir::Operation* op, OpId id);
  OpId IdOfOlder(mlir::Operation* op);
  record::Step& AddStep(const Attempt& attempt);
  void RecordStep(const Attempt& attempt);
  void SuspectProducersOf(mlir::Operation* op, std::optional<OpId> parent);
  void FindLeftDead();

  record::Run& run_;
  StringTable& strings_;
  const Options& options_;
  OutputOps output_ops_;

  OpIds* ids_ = nullptr;
  OpId first_id_ = 0;
  // The first belongs to the op with `first_id_`.
  std::vector<mlir::Location> input_locations_;
  llvm::DenseMap<mlir::Location, OpId> input_at_;  // It is built on first use.
  std::optional<Liveness> liveness_;
  std::chrono::steady_clock::time_point start_;

  LocationSources sources_;
  bool has_passes_ = false;
  uint32_t anchor_name_ = 0;
  uint32_t pass_occurrence_ = 0;
  // It is set in a pass whose steps may be rolled back.
  std::optional<std::vector<FormerHead>> former_heads_;

  // These describe the attempt under way.
  StepKind kind_ = StepKind::kPattern;
  OpId first_new_id_ = 0;
  Changes changes_;
  llvm::SmallVector<Suspect> suspects_;
  std::optional<BlockMerges> block_merges_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_RECORDER_H_
