// The ops that move vectors to and from memrefs and tensors, and vector.mask.

#include <map>
#include <memory>
#include <optional>

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/slices.h"

namespace canon::check {
namespace {

// This gives the place of a lane in memory, or nullopt if the lane is off.
using Placement = llvm::function_ref<std::optional<Shape>(Index)>;

bool IsOn(Instruction& op, const Value* mask, Index lane) {
  return mask == nullptr || op.machine().Decide(mask->At(lane));
}

// Memory may change later, so every lane is read at once.
void ReadLanes(Instruction& op, const Value& from, Placement place_of,
               llvm::function_ref<Scalar(Index)> otherwise) {
  const Shape shape = op.ResultShape();
  if (!op.machine().Spend(CountElements(shape) / 4)) return;
  auto lanes = std::make_shared<std::vector<Scalar>>();
  ForEachIndex(shape, [&](Index lane) {
    const std::optional<Shape> place = place_of(lane);
    lanes->push_back(place ? Load(op, from, *place) : otherwise(lane));
    return op.ok();
  });
  op.Return(shape,
            [=](Index lane) { return (*lanes)[Linearize(lane, shape)]; });
}

void WriteLanes(Instruction& op, const Value& vector, const Value& to,
                Placement place_of) {
  Writer writer(op.machine(), to);
  ForEachIndex(vector.shape(), [&](Index lane) {
    const std::optional<Shape> place = place_of(lane);
    if (place && op.RequireInside(*place, to.shape()))
      writer.Store(*place, vector.At(lane));
    return op.machine().Spend();
  });
  writer.Finish(op);
}

class Transfer {
 public:
  Transfer(Instruction& op, const Value& base, llvm::ArrayRef<Value> start,
           llvm::ArrayRef<Value> own_mask)
      : op_(op),
        base_(base),
        start_(op.Ints(start)),
        map_(op.MapAttr("permutation_map")),
        mask_(own_mask.empty() ? op.mask() : own_mask.data()) {
    if (!own_mask.empty() && op.mask() != nullptr) op.GiveUp();
  }

  std::optional<Shape> operator()(Index lane) const {
    const auto in_bounds =
        llvm::cast<mlir::ArrayAttr>(op_.node().Find("in_bounds"));
    Shape place = start_;
    // A mask has the dimensions that are no broadcast, in the order of memory.
    std::map<unsigned, int64_t> masked;
    bool is_inside = true;
    for (const auto [number, expression] : llvm::enumerate(map_.getResults())) {
      const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expression);
      if (!dimension) continue;
      const unsigned dim = dimension.getPosition();
      place[dim] += masked[dim] = lane[number];
      is_inside &= place[dim] < base_.shape()[dim] ||
                   llvm::cast<mlir::BoolAttr>(in_bounds[number]).getValue();
    }
    Shape mask_lane(llvm::make_second_range(masked));
    if (mask_ != nullptr) mask_lane.resize(mask_->rank());
    return is_inside && IsOn(op_, mask_, mask_lane) ? std::optional(place)
                                                    : std::nullopt;
  }

 private:
  Instruction& op_;
  const Value& base_;
  const Shape start_;
  const mlir::AffineMap map_;
  const Value* const mask_;
};

// Places lanes one after the other in the last dimensions.
auto Contiguous(Instruction& op, const Value& base, llvm::ArrayRef<Value> start,
                const Value* mask) {
  return [&op, &base, mask, start = op.Ints(start)](Index lane) {
    const Shape place = Shifted(start, lane);
    if (!IsOn(op, mask, lane)) return std::optional<Shape>();
    // What these ops do outside the memref depends on the hardware.
    if (!op.machine().options().is_source && !IsInside(place, base.shape()))
      op.GiveUp();
    return std::optional(place);
  };
}

// The operands are the base, a start, and then `trailing` more.
llvm::ArrayRef<Value> StartOf(const Instruction& op, size_t trailing) {
  return op.From(1).drop_back(trailing);
}
const Value& FromEnd(const Instruction& op, size_t place) {
  return op[op.operands().size() - place];
}

auto Compressed(Instruction& op) {
  return [&op, next = op.Ints(StartOf(op, 2))](
             Index lane) mutable -> std::optional<Shape> {
    if (next.empty() || !IsOn(op, &FromEnd(op, 2), lane)) return std::nullopt;
    Shape place = next;
    ++next.back();
    return place;
  };
}

auto Indexed(Instruction& op) {
  return [&op,
          start = op.Ints(StartOf(op, 3))](Index lane) -> std::optional<Shape> {
    if (!IsOn(op, &FromEnd(op, 2), lane) || !IsOn(op, op.mask(), lane))
      return std::nullopt;
    // An offset may run on into the next row.
    const int64_t position =
        Linearize(start, op[0].shape()) + op.Int(FromEnd(op, 3).At(lane));
    return op.RequireInside(position, op[0].size())
               ? std::optional(Delinearize(position, op[0].shape()))
               : std::nullopt;
  };
}

void ReadOrPassThrough(Instruction& op, Placement place_of) {
  ReadLanes(op, op[0], place_of,
            [&](Index lane) { return FromEnd(op, 1).At(lane); });
}

void Mask(Instruction& op) {
  const Block& body = op.node().regions[0][0];
  const Node& inner = *body.ops[0];
  const Value& mask = op[0];
  if (inner.semantics == nullptr) return op.ReturnUninterpreted();
  op.machine().Execute(inner, &mask);
  for (const Variable& yielded : body.ops.back()->operands) {
    const Value result = op.machine().ValueOf(yielded);
    if (op.operands().size() == 1 || result.shape() != mask.shape()) {
      op.Return(result);
      continue;
    }
    op.Return(
        Shape(result.shape()), [result, mask, passed = op[1]](Index lane) {
          Scalar chosen =
              Select(mask.At(lane).bits, result.At(lane), passed.At(lane));
          chosen.poison = chosen.poison | mask.At(lane).poison;
          return chosen;
        });
  }
}

}  // namespace

void DefineVectorMemory(SemanticsTable& table) {
  const auto reads = [&](llvm::StringRef name, void (*execute)(Instruction&)) {
    table[name] = {
        .execute = execute, .effect = Effect::kReads, .needs_memref = true};
  };
  const auto writes = [&](llvm::StringRef name, void (*execute)(Instruction&)) {
    table[name] = {
        .execute = execute, .effect = Effect::kWrites, .needs_memref = true};
  };
  reads("vector.transfer_read", [](Instruction& op) {
    ReadLanes(op, op[0], Transfer(op, op[0], op.Segment(1), op.Segment(3)),
              [&](Index) { return op.Segment(2)[0].scalar(); });
  });
  writes("vector.transfer_write", [](Instruction& op) {
    WriteLanes(op, op[0], op[1],
               Transfer(op, op[1], op.Segment(2), op.Segment(3)));
  });
  reads("vector.load", [](Instruction& op) {
    ReadOrPassThrough(op, Contiguous(op, op[0], op.From(1), nullptr));
  });
  writes("vector.store", [](Instruction& op) {
    WriteLanes(op, op[0], op[1], Contiguous(op, op[1], op.From(2), nullptr));
  });
  reads("vector.maskedload", [](Instruction& op) {
    ReadOrPassThrough(op,
                      Contiguous(op, op[0], StartOf(op, 2), &FromEnd(op, 2)));
  });
  writes("vector.maskedstore", [](Instruction& op) {
    WriteLanes(op, FromEnd(op, 1), op[0],
               Contiguous(op, op[0], StartOf(op, 2), &FromEnd(op, 2)));
  });
  reads("vector.expandload",
        [](Instruction& op) { ReadOrPassThrough(op, Compressed(op)); });
  writes("vector.compressstore", [](Instruction& op) {
    WriteLanes(op, FromEnd(op, 1), op[0], Compressed(op));
  });
  reads("vector.gather",
        [](Instruction& op) { ReadOrPassThrough(op, Indexed(op)); });
  writes("vector.scatter", [](Instruction& op) {
    WriteLanes(op, FromEnd(op, 1), op[0], Indexed(op));
  });
  table["vector.mask"] = {.execute = Mask, .is_indivisible = true};
}

}  // namespace canon::check
