// Finds ops that use their own results. That is valid in a graph region and in
// an unreachable block, but few folders and patterns expect it.

#ifndef CANON_CORE_RECOVERY_SELF_FEEDING_H_
#define CANON_CORE_RECOVERY_SELF_FEEDING_H_

namespace mlir {
class Operation;
}  // namespace mlir

namespace canon {

// Returns whether `op`, or one of its nearest producers, feeds itself.
bool IsNearFeedback(mlir::Operation* op);

// Tests quickly whether `op` lies in such a region or block.
bool MayHoldFeedback(mlir::Operation* op);

}  // namespace canon

#endif  // CANON_CORE_RECOVERY_SELF_FEEDING_H_
