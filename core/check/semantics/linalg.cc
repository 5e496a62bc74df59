// linalg.generic, and the named ops whose indexing maps are plain.

#include <utility>

#include "core/check/semantics/affine.h"
#include "core/check/semantics/dialects.h"
#include "core/check/semantics/slices.h"
#include "llvm/Support/SaveAndRestore.h"

namespace canon::check {
namespace {

using Maps = llvm::SmallVector<mlir::AffineMap, 4>;

// This is a structured op: a body, and a map to each operand from its loops.
class Nest {
 public:
  Nest(Instruction& op, Maps maps, size_t outputs)
      : machine_(op.machine()),
        maps_(std::move(maps)),
        operands_(op.operands()),
        inputs_(operands_.size() - outputs),
        arguments_(op.node().regions[0][0].arguments.size()),
        space_(maps_[0].getNumDims(), -1) {
    for (const auto [map, operand] : llvm::zip(maps_, operands_)) {
      op.RequireEqual(map.getNumResults(), operand.rank());
      for (const auto [expression, size] :
           llvm::zip(map.getResults(), operand.shape())) {
        const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expression);
        if (dimension && space_[dimension.getPosition()] < 0)
          space_[dimension.getPosition()] = size;
        if (dimension) op.RequireEqual(space_[dimension.getPosition()], size);
      }
    }
    if (llvm::is_contained(space_, -1) || maps_[0].getNumSymbols() > 0)
      op.GiveUp();
    if (!op.ok() || CountElements(space_) == 0) return;
    Shape last = space_;
    for (int64_t& at : last) --at;
    for (const auto [map, operand] : llvm::zip(maps_, operands_))
      op.RequireInside(Apply(machine_, map, last), operand.shape());
  }

  // Returns whether one element of the results can be computed by itself.
  bool IsLazy(const Node& node) const {
    const auto outputs = llvm::ArrayRef(maps_).drop_front(inputs_);
    return node.effect == Effect::kNone && !outputs.empty() &&
           llvm::all_equal(outputs) && outputs[0].isProjectedPermutation();
  }

  void ReturnLazily(Instruction& op) const {
    for (size_t output = inputs_; output < operands_.size(); ++output) {
      const Shape shape(operands_[output].shape());
      op.Return(shape,
                [nest = *this, output, body = op.Close(0, shape)](Index index) {
                  return nest.Compute(body, index, output);
                });
    }
  }

  void RunEagerly(Instruction& op) const {
    std::vector<Writer> writers;
    for (const Value& output : llvm::drop_begin(operands_, inputs_))
      writers.emplace_back(machine_, output);
    Repeat(machine_, space_, [&](Index point) {
      std::vector<Shape> places;
      Values old;
      for (auto [number, writer] : llvm::enumerate(writers)) {
        const Shape& place = places.emplace_back(
            Apply(machine_, maps_[inputs_ + number], point));
        if (op.RequireInside(place, operands_[inputs_ + number].shape()))
          old.emplace_back(writer.Load(place));
      }
      const Values yielded = RunBody(
          [&](llvm::ArrayRef<Value> arguments) { return op.Run(0, arguments); },
          point, old);
      for (auto [writer, place, value] : llvm::zip(writers, places, yielded))
        writer.Store(place, value.scalar());
    });
    for (Writer& writer : writers) writer.Finish(op);
  }

 private:
  Values RunBody(llvm::function_ref<Values(llvm::ArrayRef<Value>)> body,
                 Index point, const Values& outputs) const {
    Values arguments;
    for (size_t input = 0; input < inputs_; ++input) {
      const Shape place = Apply(machine_, maps_[input], point);
      if (!machine_.Require(Term(IsInside(place, operands_[input].shape()))))
        return {};
      arguments.emplace_back(operands_[input].At(place));
    }
    // The body of a linalg.map may have no argument for its output.
    if (arguments.size() < arguments_) arguments.append(outputs);
    const llvm::SaveAndRestore here(machine_.point(), Shape(point));
    return body(arguments);
  }

  Scalar Compute(const Machine::Function& body, Index index,
                 size_t wanted) const {
    const mlir::AffineMap map = maps_[wanted];
    Shape counts = space_;
    for (unsigned number = 0; number < index.size(); ++number)
      counts[map.getDimPosition(number)] = 1;
    Values totals;
    for (const Value& output : llvm::drop_begin(operands_, inputs_))
      totals.emplace_back(output.At(index));
    Repeat(machine_, counts, [&](Index offset) {
      Shape point(offset);
      for (const auto [number, at] : llvm::enumerate(index))
        point[map.getDimPosition(number)] = at;
      totals = RunBody(body, point, totals);
    });
    return machine_.ok() ? totals[wanted - inputs_].scalar() : Scalar();
  }

  Machine& machine_;
  Maps maps_;
  Values operands_;
  size_t inputs_;
  size_t arguments_;
  Shape space_;
};

Semantics Structured(std::function<Maps(Instruction&)> maps_of) {
  return {.execute =
              [maps_of = std::move(maps_of)](Instruction& op) {
                const Node& node = op.node();
                if (node.regions[0].empty() ||
                    llvm::any_of(
                        node.regions[0][0].arguments, [](const Variable& each) {
                          return llvm::isa<mlir::ShapedType>(each.type);
                        }))
                  return op.ReturnUninterpreted();
                Maps maps = maps_of(op);
                if (maps.size() != op.operands().size() || maps.empty())
                  return op.ReturnUninterpreted();
                const Nest nest(op, std::move(maps),
                                node.regions[0][0].ops.back()->operands.size());
                if (op.ok())
                  nest.IsLazy(node) ? nest.ReturnLazily(op)
                                    : nest.RunEagerly(op);
              },
          .effect = Effect::kWrites,
          .needs_memref = true};
}

mlir::AffineMap IdentityOf(const Instruction& op, int64_t rank) {
  return mlir::AffineMap::getMultiDimIdentityMap(
      rank, op.node().location.getContext());
}

Maps StatedMaps(Instruction& op) {
  const auto maps = llvm::dyn_cast_if_present<mlir::ArrayAttr>(
      op.node().Find("indexing_maps"));
  return maps ? Maps(maps.getAsValueRange<mlir::AffineMapAttr>()) : Maps();
}

// A scalar goes to every point.
Maps IdentityMaps(Instruction& op) {
  const mlir::AffineMap identity = IdentityOf(op, op.operands().back().rank());
  Maps maps;
  for (const Value& operand : op.operands())
    maps.push_back(identity.getMajorSubMap(operand.rank()));
  for (mlir::AffineMap& map : maps) map = map ? map : identity.getSubMap({});
  return maps;
}

// The arguments list the loops that each operand goes by.
std::function<Maps(Instruction&)> FixedMaps(
    unsigned loops, std::vector<std::vector<unsigned>> operands) {
  return [loops, operands = std::move(operands)](Instruction& op) {
    Maps maps = StatedMaps(op);
    for (const auto& each : llvm::drop_begin(operands, maps.size()))
      maps.push_back(IdentityOf(op, loops).getSubMap(each));
    return maps;
  };
}

}  // namespace

void DefineLinalg(SemanticsTable& table) {
  Define(table, {"linalg.generic", "linalg.contract", "linalg.elementwise"},
         Structured(StatedMaps));
  Define(
      table,
      {"linalg.abs",    "linalg.add",          "linalg.ceil",   "linalg.copy",
       "linalg.div",    "linalg.div_unsigned", "linalg.erf",    "linalg.exp",
       "linalg.fill",   "linalg.floor",        "linalg.log",    "linalg.map",
       "linalg.max",    "linalg.min",          "linalg.mul",    "linalg.negf",
       "linalg.powf",   "linalg.reciprocal",   "linalg.round",  "linalg.rsqrt",
       "linalg.select", "linalg.sqrt",         "linalg.square", "linalg.sub",
       "linalg.tanh"},
      Structured(IdentityMaps));
  table["linalg.dot"] = Structured(FixedMaps(1, {{0}, {0}, {}}));
  table["linalg.matvec"] = Structured(FixedMaps(2, {{0, 1}, {1}, {0}}));
  table["linalg.vecmat"] = Structured(FixedMaps(2, {{1}, {1, 0}, {0}}));
  table["linalg.matmul"] = Structured(FixedMaps(3, {{0, 2}, {2, 1}, {0, 1}}));
  table["linalg.batch_matmul"] =
      Structured(FixedMaps(4, {{0, 1, 3}, {0, 3, 2}, {0, 1, 2}}));
  table["linalg.transpose"] = Structured([](Instruction& op) {
    const mlir::AffineMap order = mlir::AffineMap::getPermutationMap(
        op.IntsAttr("permutation"), op.node().location.getContext());
    return Maps{IdentityOf(op, op[0].rank()), order};
  });
  table["linalg.broadcast"] = Structured([](Instruction& op) {
    const mlir::AffineMap identity = IdentityOf(op, op[1].rank());
    return Maps{identity.dropResults(op.IntsAttr("dimensions")), identity};
  });
  table["linalg.reduce"] = Structured([](Instruction& op) {
    const mlir::AffineMap identity = IdentityOf(op, op[0].rank());
    Maps maps(op.operands().size() / 2, identity);
    maps.resize(op.operands().size(),
                identity.dropResults(op.IntsAttr("dimensions")));
    return maps;
  });
  table["linalg.index"] = {
      .execute =
          [](Instruction& op) {
            const Index point = op.machine().point();
            op.IntAttr("dim") < std::ssize(point)
                ? op.Return(Value::OfIndex(point[op.IntAttr("dim")]))
                : op.GiveUp();
          },
      .is_total = true,
      .needs_parent = true};
}

}  // namespace canon::check
