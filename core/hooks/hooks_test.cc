// tests/build_systems/hooks_test.py runs these against a static MLIR too.

#include "core/hooks/hooks.h"

#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/DialectConversion.h"

namespace canon {
namespace {

using ::mlir::Operation;
using ::testing::ElementsAre;

std::string NameOf(Operation* op) { return op->getName().stripDialect().str(); }

class Log final : public Hooks {
 public:
  std::vector<std::string> Take() { return std::exchange(events_, {}); }

 private:
  void OnCreate(Operation* op) override { Add("create " + NameOf(op)); }
  void OnClone(Operation* original, Operation*) override {
    Add("clone " + NameOf(original));
  }
  void Destroy(Operation* op, llvm::function_ref<void()> run) override {
    EXPECT_EQ(op->getBlock(), nullptr);
    Add("destroy " + NameOf(op));
    run();
  }
  void OnDestroy(mlir::Block*) override { Add("destroy block"); }
  mlir::LogicalResult RunDriver(Driver, const mlir::FrozenRewritePatternSet&,
                                Run run) override {
    Add("driver");
    return run();
  }
  void OnConversionReplace(Operation* op, mlir::ValueRange) override {
    Add("replace " + NameOf(op));
  }

  void Add(std::string event) { events_.push_back(std::move(event)); }

  std::vector<std::string> events_;
};

class HooksTest : public testing::Test {
 protected:
  HooksTest() { context.allowUnregisteredDialects(); }

  mlir::OwningOpRef<Operation*> ParseNest() {
    const ScopedHooks none(nullptr);
    return mlir::parseSourceString(R"(
      "t.outer"() ({
        "t.first"() ({ "t.inner"() : () -> () }) : () -> ()
        "t.second"() : () -> ()
      }) : () -> ())",
                                   &context);
  }

  static Operation& FirstIn(Operation* op) {
    return op->getRegion(0).front().front();
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  Log log;
  const ScopedHooks hooks{&log};
};

TEST_F(HooksTest, PassTheirOwnCheckWithoutTellingOtherHooks) {
  EXPECT_TRUE(HooksAreInstalled());
  EXPECT_THAT(log.Take(), ElementsAre());
}

TEST_F(HooksTest, ReportEachWayOfCreatingAnOpOnce) {
  const mlir::Location at = mlir::UnknownLoc::get(&context);
  const mlir::OperationName name("t.op", &context);
  const auto check = [&](Operation* op) {
    op->destroy();
    EXPECT_THAT(log.Take(), ElementsAre("create op", "destroy op"));
  };
  check(Operation::create(mlir::OperationState(at, name)));
  check(Operation::create(at, name, {}, {}, mlir::NamedAttrList(), nullptr, {},
                          /*numRegions=*/0));
  check(Operation::create(at, name, {}, {}, mlir::NamedAttrList(), nullptr, {},
                          mlir::RegionRange()));
  check(Operation::create(at, name, {}, {}, mlir::DictionaryAttr::get(&context),
                          nullptr, {}, /*numRegions=*/0));
}

TEST_F(HooksTest, ReportClonesInTheOrderOfTheirCreation) {
  const auto nest = ParseNest();
  mlir::IRMapping mapping;
  const auto check = [&](Operation* copy, const auto& events) {
    EXPECT_THAT(log.Take(), events);
    const ScopedHooks none(nullptr);
    copy->destroy();
  };
  const auto all = ElementsAre("create outer", "clone outer", "create first",
                               "clone first", "create second", "clone second",
                               "create inner", "clone inner");
  check(nest.get()->clone(), all);
  check(nest.get()->clone(mapping), all);
  check(nest.get()->cloneWithoutRegions(), ElementsAre("create outer"));
  check(nest.get()->cloneWithoutRegions(mapping), ElementsAre("create outer"));
}

TEST_F(HooksTest, ReportEachWayOfDestroyingAnOpOnce) {
  const auto nest = ParseNest();
  FirstIn(*nest).erase();
  EXPECT_THAT(log.Take(),
              ElementsAre("destroy first", "destroy block", "destroy inner"));
  nest.get()->getRegion(0).front().erase();
  EXPECT_THAT(log.Take(), ElementsAre("destroy block", "destroy second"));
}

class Rename final : public mlir::RewritePattern {
 public:
  explicit Rename(mlir::MLIRContext* context)
      : RewritePattern("t.second", /*benefit=*/1, context) {}

  mlir::LogicalResult matchAndRewrite(
      Operation* op, mlir::PatternRewriter& rewriter) const override {
    rewriter.replaceOp(
        op, rewriter.create(mlir::OperationState(op->getLoc(), "t.new")));
    return mlir::success();
  }
};

TEST_F(HooksTest, ReportAConversionAndItsReplacementOnce) {
  const auto nest = ParseNest();
  mlir::ConversionTarget target(context);
  target.addLegalOp(mlir::OperationName("t.new", &context));
  mlir::RewritePatternSet patterns(&context);
  patterns.add<Rename>(&context);
  ASSERT_TRUE(mlir::succeeded(
      mlir::applyPartialConversion(*nest, target, std::move(patterns))));
  EXPECT_THAT(log.Take(), ElementsAre("driver", "create new", "replace second",
                                      "destroy second"));
}

}  // namespace
}  // namespace canon
