// The memref and bufferization dialects. Memory that was never written is
// poison.

#include <utility>

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/elementwise.h"
#include "core/check/semantics/slices.h"
#include "llvm/Support/xxhash.h"
#include "mlir/Support/DebugStringHelper.h"

namespace canon::check {
namespace {

void ReturnView(Instruction& op, Shape shape, int64_t offset, Shape strides) {
  if (llvm::any_of(strides,
                   [](int64_t each) { return std::abs(each) > kMaxElements; }))
    op.GiveUp();
  if (op.RequireShape(shape))
    op.Return(Value(std::move(shape),
                    View{op[0].view()->buffer, offset, std::move(strides)}));
}

void Subview(Instruction& op) {
  const Slicing slice = Slicing::Of(op, 1, op[0].shape());
  if (!op.ok()) return;
  Shape strides = slice.strides;
  for (const auto [stride, outer] : llvm::zip(strides, op[0].view()->strides))
    stride *= outer;
  const Shape kept = KeptDimensions(op, op.ResultType());
  ReturnView(op, Pick(slice.sizes, kept),
             op[0].view()->AddressOf(slice.offsets), Pick(strides, kept));
}

// Returns the stride of one dimension that stands for all of `group`.
int64_t CollapsedStride(Instruction& op, Index group) {
  std::optional<int64_t> innermost;
  int64_t next = 0;
  for (const int64_t dim : llvm::reverse(group)) {
    const int64_t stride = op[0].view()->strides[dim];
    if (op[0].shape()[dim] == 1) continue;
    op.Require(!innermost || stride == next || op[0].size() == 0);
    innermost = innermost.value_or(stride);
    next = stride * op[0].shape()[dim];
  }
  return innermost.value_or(
      group.empty() ? 1 : op[0].view()->strides[group.back()]);
}

void CollapseView(Instruction& op) {
  Shape strides;
  for (const Shape& group : ReassociationOf(op))
    strides.push_back(CollapsedStride(op, group));
  ReturnView(op, CollapsedShape(op), op[0].view()->offset, strides);
}

void ExpandView(Instruction& op) {
  const Shape shape = ExpandedShape(op);
  if (!op.ok()) return;
  Shape strides(shape.size(), 1);
  for (const auto [group, stride] :
       llvm::zip(ReassociationOf(op), op[0].view()->strides)) {
    for (const auto [dim, factor] :
         llvm::zip(group, StridesOf(Pick(shape, group))))
      strides[dim] = stride * factor;
  }
  ReturnView(op, shape, op[0].view()->offset, strides);
}

void ReshapeView(Instruction& op) {
  const Shape shape = op.IntsIn(op[1]);
  if (op.RequireShape(shape) &&
      op.RequireEqual(op[0].size(), CountElements(shape)))
    ReturnView(op, shape, op[0].view()->offset, StridesOf(shape));
}

void ExtractMetadata(Instruction& op) {
  const View& view = *op[0].view();
  op.Return(Value(Shape(), View{view.buffer}));
  op.Return(Value::OfIndex(view.offset));
  for (const int64_t size : op[0].shape()) op.Return(Value::OfIndex(size));
  for (const int64_t stride : view.strides) op.Return(Value::OfIndex(stride));
}

// Returns memory that is the same wherever `key` and the element type are.
Value NamedMemory(Instruction& op, uint64_t key) {
  const auto type =
      llvm::cast<mlir::BaseMemRefType>(op.ResultType()).getElementType();
  return op.machine().Input(
      mlir::MemRefType::get({1}, type),
      Mix(key, llvm::xxh3_64bits(mlir::debugString(type))));
}

void ReturnContiguous(Instruction& op, const Value& memory,
                      const Shape& shape) {
  if (op.ok())
    op.Return(Value(shape, View{memory.view()->buffer, 0, StridesOf(shape)}));
}

// Bytes are not modelled, so views overlap only if they start at the same one.
void ViewBytes(Instruction& op) {
  const Value memory = NamedMemory(
      op, Mix(op[0].view()->buffer->id, op[0].view()->offset + op.Int(op[1])));
  ReturnContiguous(op, memory, op.ResultShape(op.From(2)));
}

void ReturnCopy(Instruction& op, const Value& source) {
  const Value copy = Allocate(op, source.shape());
  Fill(op, copy, source.Read());
  op.Return(copy);
}

void Free(Instruction& op, const Value& memref) {
  op.Require(!std::exchange(memref.view()->buffer->is_freed, true));
}

void Reallocate(Instruction& op) {
  const Value grown = Allocate(op, op.ResultShape(op.From(1)));
  if (!op.ok()) return;
  Fill(op, grown,
       Value(
           Shape(grown.shape()),
           [old = op[0].Read(), width = WidthOf(op.ResultType())](Index index) {
             return IsInside(index, old.shape()) ? old.At(index)
                                                 : Scalar::Poison(width);
           }));
  Free(op, op[0]);
  op.Return(grown);
}

// Replaces one element, and returns the old one.
Scalar Update(Instruction& op, size_t memref,
              llvm::function_ref<Scalar(const Scalar&)> change) {
  const Shape index = op.Ints(op.From(memref + 1));
  Scalar old = Load(op, op[memref], index);
  if (op.ok()) Writer(op.machine(), op[memref]).Store(index, change(old));
  return old;
}

void Deallocate(Instruction& op) {
  const auto is_alias = [](const Value& a, const Value& b) {
    return a.view()->buffer == b.view()->buffer;
  };
  for (const Value& retained : op.Segment(2)) {
    Scalar is_owned;
    for (const auto [memref, condition] :
         llvm::zip(op.Segment(0), op.Segment(1))) {
      if (is_alias(memref, retained))
        is_owned = Combine("or", nullptr, is_owned, condition.scalar());
    }
    op.Return(Value(is_owned));
  }
  for (const auto [memref, condition] :
       llvm::zip(op.Segment(0), op.Segment(1))) {
    if (op.machine().Decide(condition.scalar()) &&
        llvm::none_of(op.Segment(2), [&](const Value& each) {
          return is_alias(each, memref);
        }))
      memref.view()->buffer->is_freed = true;
  }
}

void DefineBufferization(SemanticsTable& table) {
  table["bufferization.alloc_tensor"] = {.execute = [](Instruction& op) {
    if (!op.Segment(1).empty()) return op.Return(op.Segment(1));
    op.ReturnPoison(op.Segment(0));
  }};
  table["bufferization.dealloc_tensor"] = {};
  table["bufferization.clone"] = {
      .execute = [](Instruction& op) { ReturnCopy(op, op[0]); },
      .effect = Effect::kReads};
  table["bufferization.dealloc"] = {
      .execute = Deallocate, .effect = Effect::kWrites, .needs_memref = true};
  table["bufferization.to_tensor"] = {
      .execute =
          [](Instruction& op) {
            op[0].view() != nullptr ? op.Return(op[0].Read().WithMemref(op[0]))
                                    : op.ReturnUninterpreted();
          },
      .effect = Effect::kReads};
  table["bufferization.to_buffer"] = {.execute =
                                          [](Instruction& op) {
                                            op[0].memref() != nullptr
                                                ? op.Return(*op[0].memref())
                                                : ReturnCopy(op, op[0]);
                                          },
                                      .effect = Effect::kAllocates};
  table["bufferization.materialize_in_destination"] = {
      .execute =
          [](Instruction& op) {
            if (op[1].view() != nullptr) return Fill(op, op[1], op[0]);
            if (op.RequireEqual(op[0].shape(), op[1].shape())) op.Return(op[0]);
          },
      .effect = Effect::kWrites,
      .needs_memref = true};
}

void DefineViews(SemanticsTable& table) {
  table["memref.subview"] = {.execute = Subview};
  table["memref.collapse_shape"] = {.execute = CollapseView};
  table["memref.expand_shape"] = {.execute = ExpandView};
  table["memref.reshape"] = {.execute = ReshapeView, .effect = Effect::kReads};
  table["memref.extract_strided_metadata"] = {.execute = ExtractMetadata};
  table["memref.view"] = {.execute = ViewBytes, .is_partial = true};
  Define(table, {"memref.assume_alignment", "memref.distinct_objects"},
         {.execute = [](Instruction& op) { op.Return(op.operands()); }});
  table["memref.reinterpret_cast"] = {.execute = [](Instruction& op) {
    ReturnView(op, op.Mixed("static_sizes", op.Segment(2)),
               op.Mixed("static_offsets", op.Segment(1))[0],
               op.Mixed("static_strides", op.Segment(3)));
  }};
  table["memref.transpose"] = {.execute = [](Instruction& op) {
    const mlir::AffineMap order = op.MapAttr("permutation");
    ReturnView(
        op, Shape(mlir::applyPermutationMap(order, op[0].shape())),
        op[0].view()->offset,
        Shape(mlir::applyPermutationMap(order, Index(op[0].view()->strides))));
  }};
  table["memref.get_global"] = {
      .execute =
          [](Instruction& op) {
            const llvm::StringRef name =
                llvm::cast<mlir::FlatSymbolRefAttr>(op.node().Find("name"))
                    .getValue();
            ReturnContiguous(op, NamedMemory(op, llvm::xxh3_64bits(name)),
                             op.ResultShape());
          },
      .is_partial = true};
  table["memref.extract_aligned_pointer_as_index"] = {
      .execute =
          [](Instruction& op) {
            op.Return(Value(
                Term(llvm::APInt(64, op[0].view()->buffer->id >> 32 << 6))));
          },
      .is_partial = true};
}

}  // namespace

void DefineMemref(SemanticsTable& table) {
  DefineBufferization(table);
  DefineViews(table);
  Define(table, {"memref.alloc", "memref.alloca"},
         {.execute =
              [](Instruction& op) {
                const Shape shape = op.ResultShape(op.Segment(0));
                if (op.ok())
                  op.Return(Allocate(op, shape, op.Ints(op.Segment(1))));
              },
          .effect = Effect::kAllocates});
  table["memref.realloc"] = {.execute = Reallocate, .effect = Effect::kWrites};
  table["memref.dealloc"] = {
      .execute = [](Instruction& op) { Free(op, op[0]); },
      .effect = Effect::kWrites};
  table["memref.copy"] = {
      .execute = [](Instruction& op) { Fill(op, op[1], op[0].Read()); },
      .effect = Effect::kWrites};
  table["memref.load"] = {
      .execute =
          [](Instruction& op) {
            op.Return(Value(Load(op, op[0], op.Ints(op.From(1)))));
          },
      .effect = Effect::kReads};
  table["memref.store"] = {
      .execute =
          [](Instruction& op) {
            if (op[0].rank() > 0 || WidthOf(op.OperandType(1)) == 0)
              return op.GiveUp();
            Update(op, 1, [&](const Scalar&) { return op[0].scalar(); });
          },
      .effect = Effect::kWrites};
  table["memref.atomic_rmw"] = {
      .execute =
          [](Instruction& op) {
            op.Return(Value(Update(op, 1, [&](const Scalar& old) {
              return Combine(AtomicKind(op.IntAttr("kind")),
                             FormatOf(op.ResultType()), old, op[0].scalar());
            })));
          },
      .effect = Effect::kWrites};
  table["memref.generic_atomic_rmw"] = {
      .execute =
          [](Instruction& op) {
            op.Return(Value(Update(op, 0, [&](const Scalar& old) {
              const Values yielded = op.Run(0, Value(old));
              return op.ok() ? yielded[0].scalar() : old;
            })));
          },
      .effect = Effect::kWrites};
}

}  // namespace canon::check
