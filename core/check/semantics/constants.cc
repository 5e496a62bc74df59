// The constants of all dialects. Resources and sparse tensors are
// uninterpreted.

#include <complex>
#include <optional>

#include "core/check/semantics/dialects.h"

namespace canon::check {
namespace {

std::optional<Term> BitsOf(mlir::Attribute value, mlir::Type type) {
  if (const auto integer = llvm::dyn_cast_if_present<mlir::IntegerAttr>(value))
    return Term(integer.getValue().sextOrTrunc(WidthOf(type)));
  if (const auto real = llvm::dyn_cast_if_present<mlir::FloatAttr>(value)) {
    const Float number = Float::Of(real.getValue());
    const Format* format = FormatOf(type);
    return format == nullptr || format == number.format
               ? number.bits
               : Convert(number, *format).bits;
  }
  const auto parts = llvm::dyn_cast_if_present<mlir::ArrayAttr>(value);
  const auto complex = llvm::dyn_cast<mlir::ComplexType>(type);
  if (!parts || !complex) return std::nullopt;
  const std::optional<Term> re = BitsOf(parts[0], complex.getElementType());
  const std::optional<Term> im = BitsOf(parts[1], complex.getElementType());
  return re && im ? std::optional(Concat(*im, *re)) : std::nullopt;
}

Term ElementOf(mlir::DenseIntOrFPElementsAttr dense, int64_t position) {
  const mlir::Type type = dense.getElementType();
  if (type.isIntOrIndex())
    return Term(dense.value_begin<llvm::APInt>()[position]);
  if (type.isFloat())
    return Term(
        (*(dense.value_begin<llvm::APFloat>() + position)).bitcastToAPInt());
  if (FormatOf(type) == nullptr) {
    const std::complex<llvm::APInt> z =
        *(dense.value_begin<std::complex<llvm::APInt>>() + position);
    return Concat(Term(z.imag()), Term(z.real()));
  }
  const std::complex<llvm::APFloat> z =
      *(dense.value_begin<std::complex<llvm::APFloat>>() + position);
  return Concat(Float::Of(z.imag()).bits, Float::Of(z.real()).bits);
}

void Constant(Instruction& op) {
  const mlir::Attribute value = op.node().FindValue();
  if (const auto dense =
          llvm::dyn_cast_if_present<mlir::DenseIntOrFPElementsAttr>(value)) {
    if (WidthOf(dense.getType()) != WidthOf(op.ResultType()))
      return op.ReturnUninterpreted();
    // TOSA's shapes have no shaped type.
    const Shape shape = llvm::isa<mlir::VectorType>(op.ResultType())
                            ? op.ResultShape()
                            : Shape(dense.getType().getShape());
    return op.Return(shape, [=](Index index) {
      return Scalar{
          ElementOf(dense, dense.isSplat() ? 0 : Linearize(index, shape))};
    });
  }
  const std::optional<Term> bits = llvm::isa<mlir::ShapedType>(op.ResultType())
                                       ? std::nullopt
                                       : BitsOf(value, op.ResultType());
  bits ? op.Return(Value(*bits)) : op.ReturnUninterpreted();
}

void Unset(Instruction& op) {
  const auto shaped = llvm::dyn_cast<mlir::ShapedType>(op.ResultType());
  const bool is_plain = !shaped || (shaped.hasStaticShape() &&
                                    !llvm::isa<mlir::BaseMemRefType>(shaped));
  // Undef is some value, which is more than the source may be held to.
  const bool is_poison =
      op.node().name() != "llvm.mlir.undef" || op.machine().options().is_source;
  is_plain&& is_poison ? op.ReturnPoison() : op.ReturnUninterpreted();
}

}  // namespace

void DefineConstants(SemanticsTable& table) {
  Define(table,
         {"arith.constant", "index.constant", "index.bool.constant",
          "complex.constant", "tosa.const", "tosa.const_shape",
          "llvm.mlir.constant"},
         {.execute = Constant, .is_total = true});
  Define(table, {"ub.poison", "llvm.mlir.poison", "llvm.mlir.undef"},
         {.execute = Unset, .is_total = true});
  table["llvm.mlir.zero"] = {
      .execute =
          [](Instruction& op) {
            op.Return(op.ResultShape(),
                      [width = WidthOf(op.ResultType())](Index) {
                        return Scalar{Term::Of(width, 0)};
                      });
          },
      .is_total = true};
  table["index.sizeof"] = {
      .execute = [](Instruction& op) { op.Return(Value::OfIndex(64)); },
      .is_total = true,
      .is_partial = true};
}

}  // namespace canon::check
