// Records one execution, over all the modules of its input.
//
// It borrows the run that it fills. It is not thread-safe.

#ifndef CANON_CORE_TRACE_TRACER_H_
#define CANON_CORE_TRACE_TRACER_H_

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/ir/module.h"
#include "core/trace/profiler.h"
#include "core/trace/record.pb.h"
#include "core/trace/recorder.h"
#include "core/trace/snapshots.h"
#include "core/trace/string_table.h"
#include "core/trace/usage_log.h"

namespace canon {

class Tracer {
 public:
  struct Options {
    Recorder::Options recorder;  // The tracer sets its `position_of`.
    SnapshotRequest snapshots;
    bool profile_patterns = false;
    bool has_stand_ins = false;
    Observer* observer = nullptr;  // It is borrowed, and sees every module.
  };

  // `run` must hold no more than the request.
  Tracer(Options options, record::Run& run);

  // Says what the parser has to keep for it.
  Module::Detail detail() const;

  bool records_only_steps() const {
    return !options_.snapshots.any() && !options_.profile_patterns &&
           options_.observer == nullptr;
  }

  // Returns the observers for the rewrite of `module`.
  llvm::SmallVector<Observer*> BeginModule(Module& module);
  // These two are among those observers.
  Recorder& recorder() { return *recorder_; }
  UsageLog& usage() { return usage_; }
  // Call this before the module's context goes away.
  void EndModule() { snapshotter_.reset(); }

  // Prints the rewritten module, and notes where its ops are. The result is
  // good until more is added to the output's text.
  std::string_view PrintOutput(Module& module,
                               const mlir::OpPrintingFlags& flags);
  void AppendOutputText(const std::string& text) {
    run_.mutable_output_text()->append(text);
  }

  // `checks` has one for each step.
  void SetChecks(llvm::ArrayRef<v1::Check> checks);

  // Completes the run.
  void Finish();

  // Returns the completed run's record::Usage, compressed.
  absl::StatusOr<std::string> PackUsage() const;

  Snapshots& snapshots() { return snapshots_; }

 private:
  struct OutputOffset {
    OpId op;
    size_t offset;
    bool implicit;
  };

  Options options_;
  record::Run& run_;
  StringTable strings_;
  Snapshots snapshots_;
  size_t snapshot_bytes_ = 0;
  std::vector<OutputOffset> output_offsets_;
  Profiler profiler_;
  UsageLog usage_;

  // These serve the current module.
  std::optional<Recorder> recorder_;
  std::unique_ptr<Observer> snapshotter_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_TRACER_H_
