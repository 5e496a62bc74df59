#include "core/check/semantics/affine.h"

#include <string>

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/elementwise.h"
#include "core/check/semantics/slices.h"
#include "mlir/IR/IntegerSet.h"

namespace canon::check {
namespace {

using ExprKind = mlir::AffineExprKind;

// Affine expressions stand for mathematical integers. So where a number comes
// near to overflow, any result is right.
class Evaluator {
 public:
  Evaluator(Machine& machine, unsigned dimensions,
            llvm::ArrayRef<Value> operands)
      : machine_(machine), dimensions_(dimensions), operands_(operands) {}

  Scalar Evaluate(mlir::AffineExpr expression) {
    poison_ = Term(false);
    Term bits = Visit(expression);
    return {std::move(bits), poison_};
  }

 private:
  Term Limited(Term number, unsigned width) {
    if (machine_.options().is_source)
      poison_ = poison_ | ~Fits(number, width, Sign::kSigned);
    return number;
  }

  Term Operand(unsigned position) {
    const Scalar operand = operands_[position].scalar();
    poison_ = poison_ | operand.poison;
    return Limited(operand.bits, 32);
  }

  Term Visit(mlir::AffineExpr expression) {
    if (const auto constant =
            llvm::dyn_cast<mlir::AffineConstantExpr>(expression))
      return Term::Of(64, constant.getValue());
    if (const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expression))
      return Operand(dimension.getPosition());
    if (const auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(expression))
      return Operand(dimensions_ + symbol.getPosition());
    const auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
    const Term a = Visit(binary.getLHS());
    const Term b = Visit(binary.getRHS());
    if (binary.getKind() == ExprKind::Add) return Limited(a + b, 62);
    if (binary.getKind() == ExprKind::Mul)
      return Limited(a, 32) * Limited(b, 32);
    if (b.is_false()) machine_.Require(/*truth=*/false, {0, 2});
    // The dialect wants a positive divisor, and yet folds with a negative one.
    const bool is_constant =
        llvm::isa<mlir::AffineConstantExpr>(binary.getRHS());
    machine_.Require(machine_.options().is_source
                         ? Less(Term::Of(64, 0), b, Sign::kSigned) &
                               (Term(is_constant) | ~poison_)
                         : poison_ | ~IsZero(b));
    if (binary.getKind() == ExprKind::CeilDiv)
      return CeilDivide(a, b, Sign::kSigned);
    return binary.getKind() == ExprKind::FloorDiv ? FloorDivide(a, b)
                                                  : a - FloorDivide(a, b) * b;
  }

  Machine& machine_;
  const unsigned dimensions_;
  const llvm::ArrayRef<Value> operands_;
  Term poison_;
};

Values EvaluateMap(Machine& machine, mlir::AffineMap map,
                   llvm::ArrayRef<Value> operands) {
  Evaluator evaluator(machine, map.getNumDims(), operands);
  Values results;
  for (const mlir::AffineExpr each : map.getResults())
    results.emplace_back(evaluator.Evaluate(each));
  return results;
}

Shape MapToInts(Instruction& op, llvm::StringRef name,
                llvm::ArrayRef<Value> operands) {
  return op.Ints(EvaluateMap(op.machine(), op.MapAttr(name), operands));
}

Semantics Extremum(llvm::StringRef kind) {
  return {.execute = [kind](Instruction& op) {
    const Values results =
        EvaluateMap(op.machine(), op.MapAttr("map"), op.operands());
    if (results.empty()) return op.GiveUp();
    Scalar best = results[0].scalar();
    for (const Value& each : llvm::drop_begin(results))
      best = Combine(kind, nullptr, best, each.scalar());
    op.Return(Value(best));
  }};
}

void AffineIf(Instruction& op) {
  const mlir::IntegerSet set =
      llvm::cast<mlir::IntegerSetAttr>(op.node().Find("condition")).getValue();
  Evaluator evaluator(op.machine(), set.getNumDims(), op.operands());
  Scalar holds = {Term(true)};
  for (const auto [constraint, is_equality] :
       llvm::zip(set.getConstraints(), set.getEqFlags())) {
    const Scalar value = evaluator.Evaluate(constraint);
    holds = {holds.bits &
                 (is_equality ? IsZero(value.bits) : ~IsNegative(value.bits)),
             holds.poison | value.poison};
  }
  const size_t region = op.machine().Decide(holds) ? 0 : 1;
  if (!op.node().regions[region].empty()) op.Return(op.Run(region));
}

void AffineFor(Instruction& op) {
  const Shape lower = MapToInts(op, "lowerBoundMap", op.Segment(0));
  const Shape upper = MapToInts(op, "upperBoundMap", op.Segment(1));
  if (lower.empty() || upper.empty()) return op.GiveUp();
  Values carried(op.Segment(2));
  RepeatBetween(op, *llvm::max_element(lower), *llvm::min_element(upper),
                op.IntAttr("step"), [&](const Values& counter) {
                  carried.insert(carried.begin(), counter[0]);
                  carried = op.Run(0, carried);
                });
  op.Return(carried);
}

Shape GroupedBounds(Instruction& op, const std::string& side) {
  const Shape all = MapToInts(
      op, side + "BoundsMap",
      op.From(side == "lower" ? 0
                              : op.MapAttr("lowerBoundsMap").getNumInputs()));
  Index rest = all;
  Shape bounds;
  for (const int64_t size : op.IntsAttr(side + "BoundsGroups")) {
    const Index group = rest.take_front(size);
    bounds.push_back(side == "lower" ? *llvm::max_element(group)
                                     : *llvm::min_element(group));
    rest = rest.drop_front(size);
  }
  return bounds;
}

void AffineParallel(Instruction& op) {
  const Shape kinds = op.IntsAttr("reductions");
  Values totals;
  RepeatBetween(op, GroupedBounds(op, "lower"), GroupedBounds(op, "upper"),
                op.IntsAttr("steps"), [&](const Values& counters) {
                  const Values parts = op.Run(0, counters);
                  if (totals.empty() || !op.ok()) {
                    totals = parts;
                    return;
                  }
                  for (auto [number, total] : llvm::enumerate(totals))
                    total =
                        Value(Combine(AtomicKind(kinds[number]),
                                      FormatOf(op.ResultType(number)),
                                      total.scalar(), parts[number].scalar()));
                });
  op.Return(totals);
}

// Returns a basis without its outer bound, which goes to `outer` if there is
// one.
llvm::SmallVector<Term> BasisOf(Instruction& op, llvm::ArrayRef<Value> dynamic,
                                size_t digits, std::optional<Term>& outer) {
  llvm::SmallVector<Term> basis;
  for (const int64_t size : op.IntsAttr("static_basis")) {
    const Scalar each = mlir::ShapedType::isDynamic(size)
                            ? dynamic.consume_front().scalar()
                            : Scalar{Term::Of(64, size)};
    if (each.bits.is_false()) op.RequirePositive(0);
    op.machine().Require(~each.poison &
                         Less(Term::Of(64, 0), each.bits, Sign::kSigned));
    if (op.machine().options().is_source && mlir::ShapedType::isDynamic(size))
      op.machine().Require(Fits(each.bits, 12, Sign::kSigned));
    basis.push_back(each.bits);
  }
  if (basis.size() == digits) {
    outer = basis[0];
    basis.erase(basis.begin());
  }
  return basis;
}

void DelinearizeIndex(Instruction& op) {
  if (op[0].rank() > 0) return op.ReturnUninterpreted();
  std::optional<Term> outer;
  const auto basis = BasisOf(op, op.From(1), op.node().results.size(), outer);
  Scalar rest = op[0].scalar();
  llvm::SmallVector<Term> digits;
  for (const Term& size : llvm::reverse(basis)) {
    const Term quotient = FloorDivide(rest.bits, size);
    digits.push_back(rest.bits - quotient * size);
    rest.bits = quotient;
  }
  digits.push_back(rest.bits);
  if (outer && op.machine().options().is_source)
    rest.poison = rest.poison | ~Less(rest.bits, *outer, Sign::kUnsigned);
  for (const Term& digit : llvm::reverse(digits))
    op.Return(Value(Scalar{digit, rest.poison}));
}

void LinearizeIndex(Instruction& op) {
  if (op[0].rank() > 0) return op.ReturnUninterpreted();
  std::optional<Term> outer;
  const auto basis = BasisOf(op, op.Segment(1), op.Segment(0).size(), outer);
  const bool is_disjoint = op.node().Find("disjoint") != nullptr;
  Scalar total = op[0].scalar();
  if (is_disjoint && outer)
    total.poison = total.poison | ~Less(total.bits, *outer, Sign::kUnsigned);
  for (const auto [size, digit] :
       llvm::zip(basis, op.Segment(0).drop_front())) {
    if (op.machine().options().is_source)
      total.poison = total.poison | ~Fits(total.bits, 32, Sign::kSigned);
    total = {total.bits * size + digit.scalar().bits,
             total.poison | digit.scalar().poison |
                 (Term(is_disjoint) &
                  ~Less(digit.scalar().bits, size, Sign::kUnsigned))};
  }
  op.Return(Value(total));
}

void AffineLoad(Instruction& op) {
  const Shape start = MapToInts(op, "map", op.From(1));
  const Shape shape = op.ResultShape();
  if (!op.RequireInside(start, op[0].shape())) return;
  if (CountElements(shape) > kMaxEagerElements) return op.GiveUp();
  op.Return(shape,
            [&](Index lane) { return Load(op, op[0], Shifted(start, lane)); });
}

void AffineStore(Instruction& op) {
  const Shape start = MapToInts(op, "map", op.From(2));
  Writer writer(op.machine(), op[1]);
  ForEachIndex(op[0].shape(), [&](Index lane) {
    const Shape index = Shifted(start, lane);
    if (op.RequireInside(index, op[1].shape()))
      writer.Store(index, op[0].At(lane));
    return op.ok();
  });
}

}  // namespace

Shape Apply(Machine& machine, mlir::AffineMap map, Index point) {
  Shape index;
  Values operands;
  for (const mlir::AffineExpr each : map.getResults()) {
    if (const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(each)) {
      index.push_back(point[dimension.getPosition()]);
      continue;
    }
    for (const int64_t at : point.drop_front(operands.size()))
      operands.push_back(Value::OfIndex(at));
    index.push_back(Evaluator(machine, map.getNumDims(), operands)
                        .Evaluate(each)
                        .bits.bits()
                        .getSExtValue());
  }
  return index;
}

void DefineAffine(SemanticsTable& table) {
  table["affine.apply"] = Extremum("maxs");  // Its map has one result.
  table["affine.max"] = Extremum("maxs");
  table["affine.min"] = Extremum("mins");
  table["affine.if"] = {.execute = AffineIf};
  table["affine.for"] = {.execute = AffineFor};
  table["affine.parallel"] = {.execute = AffineParallel, .is_inexact = true};
  table["affine.delinearize_index"] = {.execute = DelinearizeIndex};
  table["affine.linearize_index"] = {.execute = LinearizeIndex};
  Define(table, {"affine.load", "affine.vector_load"},
         {.execute = AffineLoad, .effect = Effect::kReads});
  Define(table, {"affine.store", "affine.vector_store"},
         {.execute = AffineStore, .effect = Effect::kWrites});
  Define(table, {"affine.prefetch", "memref.prefetch"}, {});
}

}  // namespace canon::check
