// Takes one module through its five phases: parse, verify, transform, verify
// and print.
//
// It serves all modules of an execution, and borrows its arguments. It is not
// thread-safe.

#ifndef CANON_CORE_DRIVER_RUN_MODULE_H_
#define CANON_CORE_DRIVER_RUN_MODULE_H_

#include <memory>
#include <string>

#include "core/driver/console.h"
#include "core/driver/context.h"
#include "core/driver/job.h"
#include "core/driver/module_result.h"
#include "core/driver/phase_timer.h"
#include "core/driver/strategy.h"
#include "core/driver/transformer.h"
#include "core/ir/diagnostics.h"
#include "core/ir/source.h"
#include "core/trace/tracer.h"

namespace canon {

class ModuleRunner {
 public:
  // `tracer` may be null.
  ModuleRunner(const Job& job, const record::Plan& plan, const Source& source,
               const Environment& environment, Strategy& strategy,
               Tracer* tracer, Diagnostics& diagnostics, Printout& printout);

  // `text` is the module with this `index` in the source. Its output is
  // appended to `output`.
  ModuleResult RunModule(Context& context, llvm::StringRef text, uint32_t index,
                         std::string& output);

  PhaseTimer& timer() { return timer_; }
  Transformer& transformer() { return transformer_; }

  // Call this after the last module, while diagnostics can still be added.
  void Finish() { transformer_.Finish(); }

  // Fills in the summary and the recoveries, for all modules.
  void Summarize(v1::CanonicalizeResponse& response);

 private:
  ModuleResult Parse(Context& context, llvm::StringRef text,
                     std::unique_ptr<Module>& module);
  ModuleResult VerifyInput(Module& module);
  bool FitsContext(Context& context, Module& module);
  ModuleResult Transform(Context& context, Module& module, uint32_t index);
  ModuleResult Reduce(Module& module, std::string& output);
  ModuleResult VerifyOutput(Module& module);
  ModuleResult Print(Module& module, std::string& output);

  const Job& job_;
  const Source& source_;
  ProgressMarker& progress_;
  Strategy& strategy_;
  Tracer* const tracer_;
  Diagnostics& diagnostics_;
  Printout& printout_;
  PhaseTimer timer_;
  Transformer transformer_;
  v1::ReductionResult reduction_;
};

}  // namespace canon

#endif  // CANON_CORE_DRIVER_RUN_MODULE_H_
