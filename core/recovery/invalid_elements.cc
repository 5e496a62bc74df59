#include "core/recovery/invalid_elements.h"

#include <utility>

#include "llvm/ADT/TypeSwitch.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

namespace canon {
namespace {

using EmitError = llvm::function_ref<mlir::InFlightDiagnostic()>;

mlir::LogicalResult Check(mlir::Type type, EmitError emit_error) {
  return llvm::TypeSwitch<mlir::Type, mlir::LogicalResult>(type)
      .Case([&](mlir::RankedTensorType tensor) {
        return mlir::RankedTensorType::verifyInvariants(
            emit_error, tensor.getShape(), tensor.getElementType(),
            tensor.getEncoding());
      })
      .Case([&](mlir::VectorType vector) {
        return mlir::VectorType::verifyInvariants(emit_error, vector.getShape(),
                                                  vector.getElementType(),
                                                  vector.getScalableDims());
      })
      .Case([&](mlir::MemRefType memref) {
        return mlir::MemRefType::verifyInvariants(
            emit_error, memref.getShape(), memref.getElementType(),
            memref.getLayout(), memref.getMemorySpace());
      })
      .Case([&](mlir::ComplexType complex) {
        return mlir::ComplexType::verifyInvariants(emit_error,
                                                   complex.getElementType());
      })
      .Default(mlir::success());
}

mlir::LogicalResult CheckDense(mlir::DenseElementsAttr dense,
                               EmitError emit_error) {
  const mlir::ShapedType type = dense.getType();
  if (!type.hasStaticShape()) {
    return emit_error() << "a dense constant of type " << type
                        << ", whose shape is not static";
  }
  bool is_splat = false;
  if (llvm::isa<mlir::DenseIntOrFPElementsAttr>(dense) && !dense.isSplat() &&
      !mlir::DenseElementsAttr::isValidRawBuffer(type, dense.getRawData(),
                                                 is_splat)) {
    return emit_error() << "a dense constant whose data does not fit " << type;
  }
  return mlir::success();
}

mlir::LogicalResult CheckMap(mlir::AffineMap map, EmitError emit_error) {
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
  return emit_error() << "an affine map that uses an undeclared identifier";
}

mlir::LogicalResult Check(mlir::Attribute attribute, EmitError emit_error) {
  return llvm::TypeSwitch<mlir::Attribute, mlir::LogicalResult>(attribute)
      .Case([&](mlir::DenseElementsAttr dense) {
        return CheckDense(dense, emit_error);
      })
      .Case([&](mlir::IntegerAttr integer) {
        return mlir::IntegerAttr::verifyInvariants(
            emit_error, integer.getType(), integer.getValue());
      })
      .Case([&](mlir::FloatAttr real) {
        return mlir::FloatAttr::verifyInvariants(emit_error, real.getType(),
                                                 real.getValue());
      })
      .Case([&](mlir::SparseElementsAttr sparse) {
        return mlir::SparseElementsAttr::verifyInvariants(
            emit_error, sparse.getType(), sparse.getIndices(),
            sparse.getValues());
      })
      .Case([&](mlir::AffineMapAttr map) {
        return CheckMap(map.getValue(), emit_error);
      })
      .Default(mlir::success());
}

}  // namespace

template <typename Element>
void InvalidElementFinder::Visit(Element element) {
  if (!element || !seen_.insert(element.getAsOpaquePointer()).second) return;
  element.walkImmediateSubElements(
      [this](mlir::Attribute part) { Visit(part); },
      [this](mlir::Type part) { Visit(part); });

  mlir::MLIRContext* context = element.getContext();
  std::optional<mlir::ScopedDiagnosticHandler> listener;
  (void)Check(element, [&] {
    listener.emplace(context, [this](mlir::Diagnostic& error) {
      if (!error_) error_ = error.str();
    });
    return mlir::emitError(mlir::UnknownLoc::get(context));
  });
}

std::optional<std::string> InvalidElementFinder::Examine(mlir::Operation* op) {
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
  return std::exchange(error_, std::nullopt);
}

}  // namespace canon
