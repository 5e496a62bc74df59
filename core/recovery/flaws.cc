#include "core/recovery/flaws.h"

#include <utility>

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

namespace canon {
namespace {

using Complain = llvm::function_ref<mlir::InFlightDiagnostic()>;

mlir::LogicalResult Check(mlir::Type type, Complain complain) {
  return llvm::TypeSwitch<mlir::Type, mlir::LogicalResult>(type)
      .Case([&](mlir::RankedTensorType tensor) {
        return mlir::RankedTensorType::verifyInvariants(
            complain, tensor.getShape(), tensor.getElementType(),
            tensor.getEncoding());
      })
      .Case([&](mlir::VectorType vector) {
        return mlir::VectorType::verifyInvariants(complain, vector.getShape(),
                                                  vector.getElementType(),
                                                  vector.getScalableDims());
      })
      .Case([&](mlir::MemRefType memref) {
        return mlir::MemRefType::verifyInvariants(
            complain, memref.getShape(), memref.getElementType(),
            memref.getLayout(), memref.getMemorySpace());
      })
      .Case([&](mlir::ComplexType complex) {
        return mlir::ComplexType::verifyInvariants(complain,
                                                   complex.getElementType());
      })
      .Default(mlir::success());
}

mlir::LogicalResult CheckDense(mlir::DenseElementsAttr dense,
                               Complain complain) {
  const mlir::ShapedType type = dense.getType();
  if (!type.hasStaticShape()) {
    return complain() << "a dense constant of type " << type
                      << ", whose shape is not static";
  }
  bool is_splat = false;
  if (llvm::isa<mlir::DenseIntOrFPElementsAttr>(dense) && !dense.isSplat() &&
      !mlir::DenseElementsAttr::isValidRawBuffer(type, dense.getRawData(),
                                                 is_splat)) {
    return complain() << "a dense constant whose data does not fit " << type;
  }
  return mlir::success();
}

mlir::LogicalResult CheckMap(mlir::AffineMap map, Complain complain) {
  bool declared = true;
  map.walkExprs([&](mlir::AffineExpr expr) {
    if (const auto dim = llvm::dyn_cast<mlir::AffineDimExpr>(expr)) {
      declared &= dim.getPosition() < map.getNumDims();
    } else if (const auto symbol =
                   llvm::dyn_cast<mlir::AffineSymbolExpr>(expr)) {
      declared &= symbol.getPosition() < map.getNumSymbols();
    }
  });
  if (declared) return mlir::success();
  return complain() << "an affine map that uses an undeclared identifier";
}

mlir::LogicalResult Check(mlir::Attribute attribute, Complain complain) {
  return llvm::TypeSwitch<mlir::Attribute, mlir::LogicalResult>(attribute)
      .Case([&](mlir::DenseElementsAttr dense) {
        return CheckDense(dense, complain);
      })
      .Case([&](mlir::IntegerAttr integer) {
        return mlir::IntegerAttr::verifyInvariants(complain, integer.getType(),
                                                   integer.getValue());
      })
      .Case([&](mlir::FloatAttr real) {
        return mlir::FloatAttr::verifyInvariants(complain, real.getType(),
                                                 real.getValue());
      })
      .Case([&](mlir::SparseElementsAttr sparse) {
        return mlir::SparseElementsAttr::verifyInvariants(
            complain, sparse.getType(), sparse.getIndices(),
            sparse.getValues());
      })
      .Case([&](mlir::AffineMapAttr map) {
        return CheckMap(map.getValue(), complain);
      })
      .Default(mlir::success());
}

}  // namespace

template <typename Element>
void FlawFinder::Visit(Element element) {
  if (!element || !seen_.insert(element.getAsOpaquePointer()).second) return;
  element.walkImmediateSubElements(
      [this](mlir::Attribute part) { Visit(part); },
      [this](mlir::Type part) { Visit(part); });

  mlir::MLIRContext* context = element.getContext();
  std::optional<mlir::ScopedDiagnosticHandler> listener;
  (void)Check(element, [&] {
    listener.emplace(context, [this](mlir::Diagnostic& complaint) {
      if (!flaw_) flaw_ = complaint.str();
    });
    return mlir::emitError(mlir::UnknownLoc::get(context));
  });
}

std::optional<std::string> FlawFinder::Examine(mlir::Operation* op) {
  for (const mlir::Type type : op->getResultTypes()) Visit(type);
  for (mlir::Region& region : op->getRegions()) {
    for (mlir::Block& block : region) {
      for (const mlir::Type type : block.getArgumentTypes()) Visit(type);
    }
  }
  mlir::NamedAttrList attributes(op->getRawDictionaryAttrs());
  if (op->getPropertiesStorage()) {
    op->getName().populateInherentAttrs(op, attributes);
  }
  for (const mlir::NamedAttribute each : attributes) Visit(each.getValue());
  return std::exchange(flaw_, std::nullopt);
}

}  // namespace canon
