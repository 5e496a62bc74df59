// A stretch of work on a large module that is done out of order, or on several
// threads. It must give what the plain way gives, and cannot tell whose fault a
// crash is. So whatever goes wrong on it, the run is tried again the plain way.
//
// Borrows its arguments.

#ifndef CANON_CORE_PARALLEL_SHORTCUT_H_
#define CANON_CORE_PARALLEL_SHORTCUT_H_

#include "core/ir/crew.h"
#include "core/recovery/beacon.h"
#include "mlir/IR/MLIRContext.h"

namespace canon {

class Shortcut {
 public:
  Shortcut(const Crew& crew, mlir::MLIRContext& context, Beacon& beacon)
      : context_(context), beacon_(beacon), was_on_one_(beacon.on_shortcut()) {
    beacon.set_on_shortcut(true);
    // Not for longer, as a threaded context takes locks.
    if (crew.size() > 1) context.setThreadPool(crew.helpers());
  }

  ~Shortcut() {
    context_.disableMultithreading();
    beacon_.set_on_shortcut(was_on_one_);
  }

  Shortcut(const Shortcut&) = delete;
  Shortcut& operator=(const Shortcut&) = delete;

 private:
  mlir::MLIRContext& context_;
  Beacon& beacon_;
  const bool was_on_one_;
};

}  // namespace canon

#endif  // CANON_CORE_PARALLEL_SHORTCUT_H_
