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
  PassIrDiff::Result EffectsOf(const std::function<void()>& pass) {
    context.allowUnregisteredDialects();
    module = Parse(kModule);
    ops.clear();
    ids = OpIds(/*first=*/0);
    module->walk<mlir::WalkOrder::PreOrder>([&](Operation* op) {
      ops.push_back(op);
      ids.Of(op);
    });
    PassIrDiff diff(*module, ids);
    erased.clear();
    pass();
    return diff.Compare(erased);
  }

  void ExpectOnlyModified(OpId op, const std::function<void()>& pass) {
    const PassIrDiff::Result effects = EffectsOf(pass);
    EXPECT_THAT(effects.modified, ElementsAre(ops[op]));
    EXPECT_THAT(effects.removed, IsEmpty());
  }

  // In a real pass, a hook reports each op that is destroyed.
  void Erase(OpId op) {
    erased.insert(op);
    ids.Forget(ops[op]);
    ops[op]->erase();
  }

  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::vector<Operation*> ops;
  OpIds ids{0};
  llvm::DenseSet<OpId> erased;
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
  const PassIrDiff::Result effects =
      EffectsOf([&] { ops[kSpare]->moveBefore(ops[kPair]); });
  EXPECT_TRUE(effects.is_reordered);
  EXPECT_THAT(effects.modified, IsEmpty());
  EXPECT_EQ(ids.Find(ops[kSpare]), kSpare);
}

TEST_F(PassIrDiffTest, APassThatDoesNothingChangesNothing) {
  const PassIrDiff::Result effects = EffectsOf([] {});
  EXPECT_FALSE(effects.is_reordered);
  EXPECT_THAT(effects.modified, IsEmpty());
}

TEST_F(PassIrDiffTest, ANewOpThatTakesOverTheUsesIsTheReplacement) {
  Operation* created = nullptr;
  const PassIrDiff::Result effects = EffectsOf([&] {
    mlir::OperationState state(ops[kSpare]->getLoc(), "a.new");
    state.addTypes(ops[kSpare]->getResultTypes());
    created = mlir::OpBuilder(ops[kSpare]).create(state);
    ops[kSpare]->replaceAllUsesWith(created);
    Erase(kSpare);
  });
  EXPECT_THAT(effects.replaced, ElementsAre(Pair(kSpare, ids.Of(created))));
}

TEST_F(PassIrDiffTest, AnOlderOpThatIsNoDuplicateIsNoReplacement) {
  const PassIrDiff::Result effects = EffectsOf([&] {
    ops[kUse]->setOperand(2, ops[kPair]->getResult(1));
    Erase(kSpare);
  });
  EXPECT_THAT(effects.modified, ElementsAre(ops[kUse]));
  EXPECT_THAT(effects.replaced, IsEmpty());
}

}  // namespace
}  // namespace canon
