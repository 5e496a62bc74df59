#include "core/passes/pass_ir_diff.h"

#include <functional>
#include <vector>

#include "core/testing/ir_test_base.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/IR/Builders.h"

namespace canon {
namespace {

using ::mlir::Operation;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

// Each op's id is its line in this text, counted from 0.
constexpr char kModule[] = R"(module {
  "a.function"() ({ ^entry(%x: i1):
    %pair:2 = "a.pair"() : () -> (i1, i1)
    %spare = "a.spare"() : () -> i1
    "a.loop"() ({ ^body(%y: i1):
      "a.use"(%pair#0, %y, %spare) : (i1, i1, i1) -> () }) : () -> ()
    "a.branch"()[^left, ^right] : () -> ()
    ^left: "a.return"() : () -> ()
    ^right: "a.return"() : () -> () }) : () -> ()
})";
enum : uint8_t { kFunction = 1, kPair, kSpare, kLoop, kUse, kBranch };

class PassIrDiffTest : public IrTest {
 protected:
  PassEffects EffectsOf(const std::function<void()>& pass) {
    context.allowUnregisteredDialects();
    module = Parse(kModule);
    ops.clear();
    ids = OpIds(/*first=*/0);
    module->walk<mlir::WalkOrder::PreOrder>([&](Operation* op) {
      ops.push_back(op);
      ids.Of(op);
    });
    PassIrDiff diff(*module, ids);
    pass();
    return diff.Compare();
  }

  void ExpectOnlyModified(OpId op, const std::function<void()>& pass) {
    const PassEffects effects = EffectsOf(pass);
    EXPECT_TRUE(effects.changed);
    EXPECT_THAT(effects.modified, ElementsAre(op));
    EXPECT_THAT(effects.created, IsEmpty());
    EXPECT_THAT(effects.erased, IsEmpty());
  }

  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<Operation*> ops;
  OpIds ids{0};
};

TEST_F(PassIrDiffTest, SeesAnOperandMoveToAnotherBlockOrResult) {
  ExpectOnlyModified(kUse, [&] {
    ops[kUse]->setOperand(1, ops[kFunction]->getRegion(0).getArgument(0));
  });
  ExpectOnlyModified(
      kUse, [&] { ops[kUse]->setOperand(0, ops[kPair]->getResult(1)); });
}

TEST_F(PassIrDiffTest, SeesSuccessorsAndBlockArguments) {
  ExpectOnlyModified(kBranch, [&] {
    ops[kBranch]->setSuccessor(ops[kBranch]->getSuccessor(1), 0);
  });
  ExpectOnlyModified(kLoop, [&] {
    ops[kLoop]->getRegion(0).getArgument(0).setType(
        mlir::IndexType::get(&context));
  });
}

TEST_F(PassIrDiffTest, AnOpThatMovesKeepsItsIdAndIsAChange) {
  const PassEffects effects =
      EffectsOf([&] { ops[kSpare]->moveBefore(ops[kPair]); });
  EXPECT_TRUE(effects.changed);
  EXPECT_THAT(effects.created, IsEmpty());
  EXPECT_EQ(ids.Find(ops[kSpare]), kSpare);
}

TEST_F(PassIrDiffTest, FindsTheReplacementOfAnErasedOp) {
  const PassEffects effects = EffectsOf([&] {
    ops[kUse]->setOperand(2, ops[kPair]->getResult(1));
    ops[kSpare]->erase();
  });
  EXPECT_THAT(effects.erased, ElementsAre(kSpare));
  EXPECT_THAT(effects.replaced, ElementsAre(Pair(kSpare, kPair)));
}

// The allocator decides whether the new op gets the address of the old one.
TEST_F(PassIrDiffTest, ARebuiltOpIsTheSameOpAtAnyAddress) {
  for (const bool frees_first : {false, true}) {
    Operation* rebuilt = nullptr;
    const PassEffects effects = EffectsOf([&] {
      mlir::OperationState state(ops[kUse]->getLoc(), "a.use");
      state.addOperands(ops[kUse]->getOperands());
      auto builder = mlir::OpBuilder::atBlockEnd(ops[kUse]->getBlock());
      if (frees_first) ops[kUse]->erase();
      rebuilt = builder.create(state);
      if (!frees_first) ops[kUse]->erase();
    });
    EXPECT_FALSE(effects.changed);
    EXPECT_EQ(ids.Find(rebuilt), kUse);
  }
}

}  // namespace
}  // namespace canon
