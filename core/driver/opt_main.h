// Runs a job that has flags through MlirOptMain, so that each flag means what
// it means in mlir-opt.
//
// MLIR then splits, parses, verifies and prints, and reports its diagnostics on
// standard error. Hooks hand each module's pass manager to the Transformer, so
// the passes are traced and recovered from like any others.

#ifndef CANON_CORE_DRIVER_OPT_MAIN_H_
#define CANON_CORE_DRIVER_OPT_MAIN_H_

#include "core/driver/console.h"
#include "core/driver/job.h"
#include "core/driver/module_result.h"
#include "core/driver/phase_timer.h"
#include "core/driver/transformer.h"

namespace canon {

// These are the parts of one execution.
struct OptMainParts {
  const Job& job;
  const mlir::DialectRegistry& registry;
  const Source& source;
  const Environment& environment;
  Transformer& transformer;
  PhaseTimer& timer;
  Tracer* tracer;  // It may be null.
  Diagnostics& diagnostics;
  Printout& printout;
  // If it is false, the passes run as in mlir-opt, without the transformer.
  bool watches_passes;
};

// The job's arguments must have been applied. This appends to the output of
// `response`. The result is an outcome, a fault or an error, for all modules
// together.
ModuleResult RunOptMain(const OptMainParts& parts,
                        v1::CanonicalizeResponse& response);

}  // namespace canon

#endif  // CANON_CORE_DRIVER_OPT_MAIN_H_
