// Tests the observer seam. tests/property compares the output with MLIR's.

#include "core/rewrite/rewrite.h"

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "core/testing/ir_test_base.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/IR/Verifier.h"

namespace canon {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;

// Takes a step of every kind.
constexpr char kProbe[] = R"(
  func.func @probe(%x: i32, %c: i1) -> (i32, i32, i32) {
    %zero = arith.constant 0 : i32
    %two = arith.constant 2 : i32 loc("two")
    %a = arith.addi %x, %two : i32 loc("inner")
    %again = arith.constant 2 : i32
    %b = arith.addi %a, %again : i32 loc("outer")
    %five = arith.constant 5 : i32
    %same = arith.addi %x, %zero : i32
    %unused = arith.muli %x, %x : i32
    %p = arith.muli %same, %five : i32
    %q = arith.muli %same, %five : i32
    cf.br ^loop(%x : i32)
  ^loop(%dead: i32):
    cf.cond_br %c, ^loop(%dead : i32), ^exit
  ^unreachable:
    cf.br ^exit
  ^exit:
    return %b, %p, %q : i32, i32, i32
  })";

class Spy : public Observer {
 public:
  void BeforeRewrite(mlir::Operation* root, OpIds&) override { root_ = root; }

  Verdict BeforeAttempt(const Attempt& attempt) override {
    attempts.push_back(attempt.key);
    return judge(attempt);
  }

  void AfterAttempt(const Attempt& attempt, bool is_step) override {
    if (is_step) steps.push_back(attempt.key);
    after(root_, is_step);
  }

  std::function<Verdict(const Attempt&)> judge = [](const Attempt&) {
    return Verdict::kProceed;
  };
  std::function<void(mlir::Operation*, bool)> after = [](mlir::Operation*,
                                                         bool) {};
  std::vector<AttemptKey> attempts;
  std::vector<AttemptKey> steps;

 private:
  mlir::Operation* root_ = nullptr;
};

class RewriteTest : public IrTest {
 protected:
  RewriteTest() { options.cse_between_iterations = true; }

  std::string Run(Spy& spy, bool locations = false) {
    const auto module = Parse(input);
    PatternSet patterns(context);
    Numbering numbering;
    result = Rewrite(*module, patterns, options, numbering, {&spy});
    EXPECT_EQ(numbering.steps, spy.steps.size());
    EXPECT_TRUE(mlir::succeeded(mlir::verify(*module)));
    return Print(*module, locations);
  }

  std::string input = kProbe;
  RewriteOptions options;
  RewriteResult result;
};

TEST_F(RewriteTest, EveryKindOfStepIsSeenAndNumberedInOrder) {
  Spy spy;
  Run(spy);
  std::vector<StepKind> kinds;
  for (const AttemptKey& step : spy.steps) {
    kinds.push_back(step.kind);
    EXPECT_EQ(step.step, kinds.size());
  }
  using enum StepKind;
  EXPECT_THAT(kinds, IsSupersetOf({kPattern, kFold, kDeadOp, kConstantMerge,
                                   kConstantHoist, kUnreachableBlocks,
                                   kRegionSimplify, kCse}));
  EXPECT_EQ(result.ending, Ending::kConverged);
}

TEST_F(RewriteTest, TheIrChangesInStepsAndNowhereElse) {
  std::string last = Print(*Parse(kProbe), /*locations=*/true);
  Spy spy;
  spy.after = [&](mlir::Operation* root, bool is_step) {
    const std::string now = Print(root, /*locations=*/true);
    EXPECT_EQ(now != last, is_step) << now;
    last = now;
  };
  const std::string output = Run(spy, /*locations=*/true);
  EXPECT_EQ(output, last);
}

TEST_F(RewriteTest, NewOpsAreAnnouncedUnlessAPatternDropsThemUnseen) {
  // The new scf.forall is built with a terminator that is then destroyed.
  input = R"(func.func @f(%t: tensor<4xf32>, %m: memref<?xindex>) {
    scf.forall (%i, %j) in (1, 4) { memref.store %i, %m[%j] : memref<?xindex> }
    return
  })";
  struct PassIrDiff : Spy {
    void BeforeRewrite(mlir::Operation* root, OpIds&) override {
      root->walk([this](mlir::Operation* op) { alive.insert(op); });
    }
    void notifyOperationInserted(mlir::Operation* op,
                                 mlir::OpBuilder::InsertPoint) override {
      alive.insert(op);
    }
    void notifyOperationErased(mlir::Operation* op) override {
      alive.erase(op);
    }
    void AfterRewrite(mlir::Operation* root) override {
      root->walk(
          [this](mlir::Operation* op) { EXPECT_EQ(alive.erase(op), 1); });
    }
    std::set<mlir::Operation*> alive;
  } observer;
  options.locations = LocationPolicy::kUnfused;
  EXPECT_THAT(Run(observer), HasSubstr("in (4)"));
  EXPECT_THAT(observer.alive, testing::IsEmpty());
}

TEST_F(RewriteTest, KeysAreTheSameOnARerun) {
  Spy first;
  Spy second;
  Run(first);
  Run(second);
  EXPECT_EQ(first.attempts, second.attempts);
}

TEST_F(RewriteTest, SkippingEverythingLeavesTheInput) {
  Spy spy;
  spy.judge = [](const Attempt&) { return Verdict::kSkip; };
  EXPECT_EQ(Run(spy), Print(*Parse(kProbe)));
}

TEST_F(RewriteTest, AnyStepCanBeSkippedByItsKey) {
  Spy reference;
  Run(reference);
  for (const AttemptKey& culprit : reference.steps) {
    Spy spy;
    spy.judge = [&](const Attempt& attempt) {
      return culprit.Covers(attempt.key) ? Verdict::kSkip : Verdict::kProceed;
    };
    Run(spy);
    ASSERT_GE(spy.steps.size(), culprit.step - 1);
    for (const AttemptKey& step : spy.steps) {
      EXPECT_FALSE(culprit.Covers(step));
      if (step.step < culprit.step) {
        EXPECT_EQ(step, reference.steps[step.step - 1]);
      }
    }
  }
}

TEST_F(RewriteTest, StoppingAfterStepKGivesTheIrOfThatMoment) {
  std::vector<std::string> history = {Print(*Parse(kProbe))};
  Spy recorder;
  recorder.after = [&](mlir::Operation* root, bool is_step) {
    if (is_step) history.push_back(Print(root));
  };
  Run(recorder);

  for (int64_t k = 0; std::cmp_less(k, history.size()); ++k) {
    Spy passive;
    options.stop_after_step = k;
    EXPECT_EQ(Run(passive), history[k]);
    EXPECT_EQ(result.ending, Ending::kStopAfterStep);

    Spy stopper;
    stopper.judge = [k](const Attempt& attempt) {
      return attempt.key.step > k ? Verdict::kStop : Verdict::kProceed;
    };
    options.stop_after_step = kNoLimit;
    EXPECT_EQ(Run(stopper), history[k]);
    EXPECT_EQ(result.ending, Ending::kStoppedByObserver);
  }
}

TEST_F(RewriteTest, LocationsAreFusedAndErasedOnlyUnderTheUpstreamPolicy) {
  input = R"(func.func @f(%x: i32) -> (i32, i32, i32) {
    %k = arith.constant 2 : i32
    %a = arith.addi %x, %k : i32 loc("inner")
    %b = arith.addi %a, %k : i32 loc("outer")
    %nine = arith.constant 9 : i32
    %again = arith.constant 9 : i32
    return %b, %nine, %again : i32, i32, i32
  })";
  Spy upstream;
  EXPECT_THAT(Run(upstream, /*locations=*/true),
              AllOf(HasSubstr("fused"), HasSubstr("unknown")));
  Spy unfused;
  options.locations = LocationPolicy::kUnfused;
  const std::string output = Run(unfused, /*locations=*/true);
  EXPECT_THAT(output, HasSubstr(R"(loc("outer"))"));
  EXPECT_THAT(output, Not(HasSubstr("fused")));
  EXPECT_THAT(output, Not(HasSubstr("unknown")));
  EXPECT_EQ(upstream.attempts, unfused.attempts);
}

}  // namespace
}  // namespace canon
