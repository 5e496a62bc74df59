// The parallel path, which a large module takes.
//
// It verifies the input's functions at once, rewrites them apart, and prints
// the output while that is verified. It cannot tell whose fault a crash is, nor
// keep diagnostics in order. So after any trouble it asks for a serial
// execution.

#ifndef CANON_CORE_DRIVER_PARALLEL_STRATEGY_H_
#define CANON_CORE_DRIVER_PARALLEL_STRATEGY_H_

#include <memory>

#include "core/driver/compiler_instance.h"
#include "core/driver/environment.h"
#include "core/driver/job.h"
#include "core/driver/strategy.h"
#include "core/recovery/time_limit.h"
#include "core/trace/packer.h"
#include "core/trace/tracer.h"

namespace canon {

bool SuitsParallelPath(const Job& job, const record::Plan& plan,
                       const Environment& environment);

// The strategy serves an input of one module. It borrows the arguments.
// `tracer` and `packer` are null if there is no trace.
std::unique_ptr<Strategy> MakeParallelStrategy(CompilerInstance& compiler,
                                               const Job& job,
                                               const Environment& environment,
                                               Tracer* tracer, Packer* packer);

// Returns whether the job's options let its functions be canonicalized apart.
bool SuitsRewritingByFunction(const Job& job);

// While they are, these show the watchdog that the work goes on, and say how
// long it waits for that.
Interruption ByFunctionPoll(const Environment& environment);
TimeLimit ByFunctionLimit(const Job& job);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_PARALLEL_STRATEGY_H_
