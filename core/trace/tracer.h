// Everything that is recorded of one run, over all the modules of its input.
//
// Borrows its arguments. Not thread-safe.

#ifndef CANON_CORE_TRACE_TRACER_H_
#define CANON_CORE_TRACE_TRACER_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "canon/v1/canonicalize.pb.h"
#include "core/ir/module.h"
#include "core/trace/profiler.h"
#include "core/trace/record.pb.h"
#include "core/trace/recorder.h"
#include "core/trace/snapshots.h"
#include "core/trace/snapshotter.h"
#include "core/trace/splice.h"
#include "core/trace/string_table.h"
#include "llvm/ADT/SmallVector.h"

namespace canon {

// Records one function, as a part of its module.
struct PartRecorder {
  PartRecorder(Part& part, const Recorder::Options& options)
      : strings(*part.run),
        recorder(*part.run, strings, options, part.survivors) {}

  // Whether the record is what the module's would hold of the function.
  bool IsExact() const {
    return !recorder.overflowed() && !recorder.guessed_origins();
  }

  StringTable strings;
  Recorder recorder;
};

class Tracer {
 public:
  // `run` must hold no more than the request.
  Tracer(const v1::CanonicalizeRequest& request, SnapshotRequest snapshots,
         record::Run& run);

  // What it needs the parser to keep.
  Module::Detail detail() const;

  // The observers for the rewrite of `module`, which was parsed as `name`.
  llvm::SmallVector<Observer*> BeginModule(Module& module, bool is_bytecode,
                                           llvm::StringRef name);

  // Whether it needs no more than the records of the functions. Then these can
  // take the place of its observers. BeginPart is thread-safe.
  bool TakesParts() const;
  void BeginPart(Part& part, std::optional<PartRecorder>& recorder) const;
  // Returns false if they have too many steps.
  bool JoinParts(mlir::Operation* root, llvm::MutableArrayRef<Part> parts,
                 const Counts& total, const Crew& crew);

  // Call before the module's context goes away.
  void EndModule() { snapshotter_.reset(); }

  // Prints the rewritten module, and notes where its ops are. The result is
  // good until more is added to the output's text.
  std::string_view PrintOutput(Module& module);

  void AppendOutputText(const std::string& text) {
    run_.mutable_output_text()->append(text);
  }

  // Completes the run. Returns false if it has more steps than were recorded.
  bool Finish();

  Snapshots& snapshots() { return snapshots_; }

 private:
  struct OutputOffset {
    OpId op;
    size_t offset;
    bool implicit;
  };

  bool Overflowed() const { return recorder_ && recorder_->overflowed(); }

  const v1::CanonicalizeRequest& request_;
  const SnapshotRequest snapshot_request_;
  record::Run& run_;
  StringTable strings_;
  Snapshots snapshots_;
  size_t snapshot_bytes_ = 0;
  std::vector<OutputOffset> output_offsets_;
  Profiler profiler_;

  // For the module under way.
  Recorder::Options options_;
  Survivors survivors_;
  std::optional<Recorder> recorder_;
  std::optional<Snapshotter> snapshotter_;
};

}  // namespace canon

#endif  // CANON_CORE_TRACE_TRACER_H_
