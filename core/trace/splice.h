// Makes one record of those of a module's functions, each of which was
// rewritten as if it were the whole input. The result is the record of a
// rewrite of the module.

#ifndef CANON_CORE_TRACE_SPLICE_H_
#define CANON_CORE_TRACE_SPLICE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "core/ir/crew.h"
#include "core/trace/record.pb.h"
#include "core/trace/recorder.h"
#include "core/trace/string_table.h"
#include "llvm/ADT/ArrayRef.h"

namespace canon {

struct Counts {
  uint32_t steps = 0;
  uint32_t ops = 0;
  uint32_t nodes = 0;
};

// What one function did in one go.
struct Span {
  // The module's rewrite gives each function this turn before any gets a higher
  // one.
  int64_t turn = 0;
  // Whether the turn is one step for all functions.
  bool is_shared = false;
  Counts begin = {};
  Counts end = {};
  // Where it begins in the module's record.
  Counts place = {};
};

struct Part {
  // Null without tracing. It lies in the arena of the module's record.
  std::shared_ptr<record::Run> run;
  Survivors survivors;
  uint32_t inputs = 0;
  std::vector<Span> spans;
  // The function's id in the module.
  OpId place = 0;
};

// Sets each `place`, and returns the module's counts.
Counts PlaceParts(llvm::MutableArrayRef<Part> parts);

// Empties the placed `parts` into `run`, which has only the module's op so far.
void SpliceParts(llvm::MutableArrayRef<Part> parts, const Counts& total,
                 const Crew& crew, StringTable& strings, record::Run& run,
                 Survivors& survivors);

}  // namespace canon

#endif  // CANON_CORE_TRACE_SPLICE_H_
