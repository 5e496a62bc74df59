// The middle of a run: one verified module is canonicalized or goes through its
// pipeline, under every safeguard, and is checked and written.

#ifndef CANON_CORE_TRANSFORMATION_H_
#define CANON_CORE_TRANSFORMATION_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/config.h"
#include "core/context_pool.h"
#include "core/ir/diagnostics.h"
#include "core/ir/module.h"
#include "core/parallel/crew.h"
#include "core/phases.h"
#include "core/provenance/tracer.h"
#include "core/recovery/skipper.h"
#include "core/rewrite/interrupter.h"
#include "core/rewrite/progress.h"
#include "core/run_control.h"

namespace canon {

// What the modules of one try share. It borrows its arguments. Not thread-safe.
struct RunState {
  // `tracer` may be null.
  RunState(const v1::CanonicalizeRequest& request, const Settings& settings,
           const record::Plan& plan, const RunControl& control,
           const Crew& crew, Tracer* tracer);

  bool IsCutShort() const { return fault || !status.ok(); }

  // Calls `work` on a Shortcut. If it returns false or leads to a diagnostic,
  // this returns false and cuts the try short.
  bool TakeShortcut(Context& context, llvm::function_ref<bool()> work);

  const v1::CanonicalizeRequest& request;
  const Settings& settings;
  const record::Plan& plan;
  const RunControl& control;
  const Crew& crew;
  Tracer* const tracer;
  Beacon own_beacon;
  Beacon& beacon;
  Phases phases;
  const std::string input_name;
  const std::string parse_name;
  const Source source;
  Diagnostics diagnostics;
  v1::CanonicalizeResponse response;
  Interrupter interrupter;
  Skipper skipper;
  Numbering numbering;
  uint32_t module = 0;  // Which of a split input.
  bool takes_shortcuts = false;
  absl::Status status;
  std::optional<record::Fault> fault;
};

// The outcome means nothing once the try is cut short.
v1::Outcome Transform(RunState& run, Context& context, Module& module);

}  // namespace canon

#endif  // CANON_CORE_TRANSFORMATION_H_
