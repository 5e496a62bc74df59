// The observer that fails a module at a pass which an earlier execution died
// in.
//
// No rewrite is to blame, so nothing can be left out, and all that can be done
// is to say where it happened. A pass on a module is therefore first run on
// each function alone. If it dies again, the next execution knows the function.
//
// It serves one module, borrows its arguments, and is not thread-safe.

#ifndef CANON_CORE_RECOVERY_PASS_FAULTS_H_
#define CANON_CORE_RECOVERY_PASS_FAULTS_H_

#include <optional>
#include <vector>

#include "core/ir/diagnostics.h"
#include "core/recovery/plan.pb.h"
#include "core/recovery/progress_marker.h"
#include "core/rewrite/observer.h"

namespace canon {

class PassFaults final : public Observer {
 public:
  // `module` is the module's index in a split input.
  PassFaults(const record::Plan& plan, uint32_t module,
             ProgressMarker& progress, Diagnostics& diagnostics)
      : plan_(plan),
        module_(module),
        progress_(progress),
        diagnostics_(diagnostics) {}

  // If it has failed the module, this is what the pass had done.
  std::optional<v1::Cause> cause() const { return cause_; }

  void BeforeRewrite(mlir::Operation*, OpIds& ids) override { ids_ = &ids; }
  Verdict BeforePass(const PassRun& pass) override;

 private:
  mlir::Operation* Locate(const PassRun& pass,
                          const std::vector<const record::Fault*>& faults);

  const record::Plan& plan_;
  const uint32_t module_;
  ProgressMarker& progress_;
  Diagnostics& diagnostics_;
  OpIds* ids_ = nullptr;
  std::optional<v1::Cause> cause_;
};

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_PASS_FAULTS_H_
