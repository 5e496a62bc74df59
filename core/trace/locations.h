// Records MLIR's locations in a trace, and builds locations from an op's
// origins.

#ifndef CANON_CORE_TRACE_LOCATIONS_H_
#define CANON_CORE_TRACE_LOCATIONS_H_

#include "core/rewrite/op_ids.h"
#include "core/trace/record.pb.h"
#include "core/trace/string_table.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "mlir/IR/Location.h"

namespace canon {

// Records the file positions and names in `location`, unless it is no more than
// the op's position in the input, which the parser knew as `input_name`.
void RecordPlaces(mlir::Location location, llvm::StringRef input_name,
                  StringTable& strings, record::Op& op);

// Returns the location of the only origin of `op`, or else one flat FusedLoc of
// its origins, in the order of OriginsOf. If `own` is given, it is the location
// that the passes gave the op. That may say more, such as where the op was
// inlined, so it comes first and replaces the origins that it names.
mlir::Location FuseOrigins(
    const record::Run& run, OpId op,
    llvm::function_ref<mlir::Location(OpId)> location_of_input,
    mlir::LocationAttr own);

}  // namespace canon

#endif  // CANON_CORE_TRACE_LOCATIONS_H_
