// Merges the traces of a module's functions, each of which was rewritten as if
// it were the whole input, into the trace that the serial path would give.

#ifndef CANON_CORE_PARALLEL_MERGE_TRACES_H_
#define CANON_CORE_PARALLEL_MERGE_TRACES_H_

#include <cstdint>
#include <vector>

#include "core/parallel/thread_pool.h"
#include "core/trace/record.pb.h"
#include "core/trace/recorder.h"
#include "llvm/ADT/ArrayRef.h"

namespace canon {

struct Counts {
  uint32_t steps = 0;
  uint32_t ops = 0;
  uint32_t nodes = 0;
};

// A span is what one function did in one part of one iteration.
struct Span {
  // The serial path goes through the spans in this order, and through those of
  // equal order function by function.
  int64_t order = 0;
  // This says whether the serial path takes one step for this span of all the
  // functions.
  bool is_module_wide = false;
  Counts begin = {};
  Counts end = {};
  // This is where the span begins in the module's trace.
  Counts place = {};
};

// This is the trace of one function, or of a group of them.
struct FunctionTrace {
  // It is null without tracing, and lies in the arena of the module's run.
  record::Run* run = nullptr;
  OutputOps output_ops = {};
  // This many ops come before its own, and stand for the module.
  uint32_t outer_ops = 0;
  uint32_t inputs = 0;
  std::vector<Span> spans = {};
  // This is the id of its first own op in the module.
  OpId place = 0;
};

// Sets each `place`. Returns the counts and spans of all `traces` as one.
FunctionTrace PlaceTraces(llvm::MutableArrayRef<FunctionTrace> traces);

// Returns the counts at the end of `trace`.
Counts TotalOf(const FunctionTrace& trace);

// Adds one function's share to a module-wide step. The `end_nanos` of both are
// durations. SortOps must follow the last share.
void AddShare(const record::Step& share, record::Step& step);
void SortOps(record::Step& step);

// Moves the placed `traces` into `run`, which has only the module's own op so
// far. `threads` may be null.
void MergeTraces(llvm::MutableArrayRef<FunctionTrace> traces,
                 const Counts& total, const ThreadPool* threads,
                 record::Run& run, StringTable& strings);

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_MERGE_TRACES_H_
