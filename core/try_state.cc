#include "core/try_state.h"

#include "core/ir/input_name.h"
#include "core/parallel/shortcut.h"

namespace canon {

TryState::TryState(const v1::CanonicalizeRequest& request,
                   const Settings& settings, const record::Plan& plan,
                   const RunControl& control, const Crew& crew, Tracer* tracer)
    : request(request),
      settings(settings),
      plan(plan),
      control(control),
      crew(crew),
      tracer(tracer),
      beacon(control.beacon != nullptr ? *control.beacon : own_beacon),
      phases(beacon),
      input_name(control.anonymous ? kAnonymousInput : InputName(request)),
      parse_name(settings.uses_locations ? input_name : kAnonymousInput),
      source(request.input()),
      diagnostics(source, input_name),
      interrupter(control.interruption),
      skipper(plan, settings.whole.config.strict(), request.input().size(),
              diagnostics, response) {}

bool TryState::TakeShortcut(Context& context, llvm::function_ref<bool()> work) {
  const Shortcut shortcut(crew, context.mlir(), beacon);
  const size_t earlier_diagnostics = diagnostics.size();
  if (work() && diagnostics.size() == earlier_diagnostics) return true;
  fault = beacon.Here(v1::CAUSE_UNSPECIFIED, /*detail=*/"");
  return false;
}

}  // namespace canon
