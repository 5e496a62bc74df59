// Branches, loops and terminators: cf, scf, ub and those of the LLVM dialect.

#include "core/check/semantics/dialects.h"
#include "core/check/semantics/slices.h"

namespace canon::check {
namespace {

void JumpTo(Instruction& op, size_t successor,
            llvm::ArrayRef<Value> arguments) {
  op.machine().Jump(op.node().successors[successor], arguments);
}

// Returns the number of the first case that `flag` equals, or else their count.
size_t ChooseCase(Instruction& op, const Scalar& flag,
                  llvm::StringRef attribute) {
  const Shape cases = op.IntsAttr(attribute);
  op.machine().Require(~flag.poison);
  return llvm::find_if(cases,
                       [&](int64_t each) {
                         return op.machine().Decide({Equal(
                             flag.bits, Term::Of(flag.bits.width(), each))});
                       }) -
         cases.begin();
}

void Switch(Instruction& op) {
  const Shape sizes = op.IntsAttr("case_operand_segments");
  const size_t chosen = ChooseCase(op, op[0].scalar(), "case_values");
  if (chosen >= sizes.size()) return JumpTo(op, 0, op.Segment(1));
  llvm::ArrayRef<Value> arguments = op.Segment(2);
  for (const int64_t size : Index(sizes).take_front(chosen))
    arguments = arguments.drop_front(size);
  JumpTo(op, chosen + 1, arguments.take_front(sizes[chosen]));
}

void Assert(Instruction& op) {
  if (op.machine().Decide(op[0].scalar())) return;
  op.machine().Emit(op.node(), {});
  op.machine().Stop(Machine::Status::kAborted);
}

void If(Instruction& op) {
  const size_t region = op.machine().Decide(op[0].scalar()) ? 0 : 1;
  if (!op.node().regions[region].empty()) op.Return(op.Run(region, op.From(1)));
}

void For(Instruction& op) {
  const Sign sign =
      op.node().Find("unsignedCmp") ? Sign::kUnsigned : Sign::kSigned;
  const unsigned width = op[0].scalar().bits.width();
  llvm::SmallVector<Term, 3> bounds;
  for (const Value& each : op.operands().take_front(3)) {
    op.machine().Require(~each.scalar().poison);
    bounds.push_back(Resize(each.scalar().bits, width + 2, sign));
  }
  const Term& step = bounds[2];
  const Term zero = Term::Of(width + 2, 0);
  // As in RepeatBetween, the step of a loop that never runs may be anything.
  if (!op.machine().options().is_source &&
      Less(bounds[0], bounds[1], Sign::kSigned).is_false())
    return op.Return(op.From(3));
  if (step.is_false()) op.RequirePositive(0);
  op.machine().Require(Less(zero, step, Sign::kSigned));
  const Term trips = Max(CeilDivide(bounds[1] - bounds[0], step, Sign::kSigned),
                         zero, Sign::kSigned);
  // The lowering would go on after its counter has wrapped.
  if (op.machine().options().is_source)
    op.machine().Require(Fits(bounds[0] + trips * step, width, sign));
  Values carried(op.From(3));
  Repeat(op.machine(), op.Int(Scalar{trips}), [&](Index trip) {
    carried.insert(
        carried.begin(),
        Value(Extract(bounds[0] + Term::Of(width + 2, trip[0]) * step, 0,
                      width)));
    carried = op.Run(0, carried);
  });
  op.Return(carried);
}

void While(Instruction& op) {
  Values carried(op.operands());
  while (op.ok()) {
    const Values passed = op.Run(0, carried);
    if (!op.ok()) return;
    if (!op.machine().Decide(passed[0].scalar()))
      return op.Return(llvm::ArrayRef(passed).drop_front());
    carried = op.Run(1, llvm::ArrayRef(passed).drop_front());
  }
}

const Node& TerminatorOf(const Instruction& op) {
  return *op.node().regions[0][0].ops.back();
}

// The iterations of a parallel loop run in order, which is one right way.
void Parallel(Instruction& op) {
  Values totals(op.Segment(3));
  RepeatBetween(op, op.Ints(op.Segment(0)), op.Ints(op.Segment(1)),
                op.Ints(op.Segment(2)), [&](const Values& counters) {
                  const Values parts = op.Run(0, counters);
                  for (auto [total, part, region] :
                       llvm::zip(totals, parts, TerminatorOf(op).regions)) {
                    const Values reduced =
                        op.machine().Run(region, {total, part});
                    if (op.ok()) total = reduced[0];
                  }
                });
  op.Return(totals);
}

void Forall(Instruction& op) {
  Values outputs(op.Segment(3));
  const auto shared = llvm::ArrayRef(op.node().regions[0][0].arguments)
                          .take_back(outputs.size());
  RepeatBetween(
      op, op.Mixed("staticLowerBound", op.Segment(0)),
      op.Mixed("staticUpperBound", op.Segment(1)),
      op.Mixed("staticStep", op.Segment(2)), [&](Values arguments) {
        arguments.append(op.Segment(3).begin(), op.Segment(3).end());
        op.Run(0, arguments);
        for (const NodePtr& each : TerminatorOf(op).regions[0][0].ops) {
          if (each->name() != "tensor.parallel_insert_slice")
            return op.GiveUp();
          Instruction insert(op.machine(), *each);
          const auto* target =
              llvm::find_if(shared, [&](const Variable& output) {
                return output.id == each->operands[1].id;
              });
          if (target == shared.end() || !op.ok()) return op.GiveUp();
          Value& output = outputs[target - shared.begin()];
          output = InsertSlice(insert, output);
        }
      });
  op.Return(outputs);
}

}  // namespace

void DefineControlFlow(SemanticsTable& table) {
  Define(table,
         {"affine.yield", "func.return", "gpu.return", "linalg.yield",
          "llvm.return", "memref.alloca_scope.return", "memref.atomic_yield",
          "scf.condition", "scf.forall.in_parallel", "scf.reduce",
          "scf.reduce.return", "scf.yield", "tensor.yield", "tosa.yield",
          "vector.yield"},
         {.is_total = true});
  table["tensor.parallel_insert_slice"] = {};  // Its loop runs it.
  Define(table, {"cf.br", "llvm.br"},
         {.execute = [](Instruction& op) { JumpTo(op, 0, op.operands()); }});
  Define(table, {"cf.cond_br", "llvm.cond_br"},
         {.execute = [](Instruction& op) {
           const size_t successor = op.machine().Decide(op[0].scalar()) ? 0 : 1;
           JumpTo(op, successor, op.Segment(successor + 1));
         }});
  Define(table, {"cf.switch", "llvm.switch"}, {.execute = Switch});
  Define(table, {"ub.unreachable", "llvm.unreachable"},
         {.execute = [](Instruction& op) { op.Require(false); }});
  table["llvm.intr.assume"] = {.execute = [](Instruction& op) {
    op.Require(op.machine().Decide(op[0].scalar()));
  }};
  table["cf.assert"] = {.execute = Assert, .effect = Effect::kWrites};

  table["scf.if"] = {.execute = If};
  table["scf.for"] = {.execute = For};
  table["scf.while"] = {.execute = While};
  table["scf.parallel"] = {.execute = Parallel, .is_inexact = true};
  table["scf.forall"] = {.execute = Forall};
  Define(table, {"scf.execute_region", "memref.alloca_scope"},
         {.execute = [](Instruction& op) { op.Return(op.Run(0)); }});
  table["scf.index_switch"] = {.execute = [](Instruction& op) {
    // The default region comes first.
    op.Return(op.Run((ChooseCase(op, op[0].scalar(), "cases") + 1) %
                     op.node().regions.size()));
  }};
}

}  // namespace canon::check
