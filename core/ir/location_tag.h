// A tag is a location that wraps an op's real location together with its id.
//
// A pass gives a new op the location of the op that it comes from, so a tag
// tells that op exactly, even where real locations are missing or shared. A tag
// is an OpaqueLoc, which prints as the location that it wraps.

#ifndef CANON_CORE_IR_LOCATION_TAG_H_
#define CANON_CORE_IR_LOCATION_TAG_H_

#include <cstdint>
#include <optional>

#include "mlir/IR/Location.h"
#include "mlir/IR/Operation.h"

namespace canon {

// Its TypeID tells tags from other opaque locations.
struct LocationTag {};

inline mlir::Location TagLocation(mlir::Location real, uint32_t op) {
  return mlir::OpaqueLoc::get(op, mlir::TypeID::get<LocationTag>(), real);
}

// Returns the id in `location`, if that is a tag.
inline std::optional<uint32_t> TaggedOp(mlir::Location location) {
  const auto tag = llvm::dyn_cast<mlir::OpaqueLoc>(location);
  if (!tag || tag.getUnderlyingTypeID() != mlir::TypeID::get<LocationTag>())
    return std::nullopt;
  return static_cast<uint32_t>(tag.getUnderlyingLocation());
}

// Returns the location in a tag, and any other location as it is.
inline mlir::Location WithoutTag(mlir::Location location) {
  return TaggedOp(location)
             ? llvm::cast<mlir::OpaqueLoc>(location).getFallbackLocation()
             : location;
}

// Returns the location of `op`, or else of its nearest parent that has one. A
// merged constant has no location, and neither has what is made from it.
inline mlir::Location NearestLocation(mlir::Operation* op) {
  while (llvm::isa<mlir::UnknownLoc>(WithoutTag(op->getLoc())) &&
         op->getParentOp() != nullptr) {
    op = op->getParentOp();
  }
  return op->getLoc();
}

}  // namespace canon

#endif  // CANON_CORE_IR_LOCATION_TAG_H_
