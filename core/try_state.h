// What the modules of one try share. It borrows its arguments. Not thread-safe.

#ifndef CANON_CORE_TRY_STATE_H_
#define CANON_CORE_TRY_STATE_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "canon/v1/canonicalize.pb.h"
#include "core/config.h"
#include "core/context.h"
#include "core/ir/crew.h"
#include "core/ir/diagnostics.h"
#include "core/phases.h"
#include "core/recovery/skipper.h"
#include "core/rewrite/interrupter.h"
#include "core/rewrite/progress.h"
#include "core/run_control.h"
#include "core/trace/tracer.h"

namespace canon {

struct TryState {
  // `tracer` may be null.
  TryState(const v1::CanonicalizeRequest& request, const Settings& settings,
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

}  // namespace canon

#endif  // CANON_CORE_TRY_STATE_H_
