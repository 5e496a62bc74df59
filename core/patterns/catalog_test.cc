#include "core/patterns/catalog.h"

#include <map>
#include <string>
#include <vector>

#include "core/ir/dialects.h"
#include "core/patterns/filter.h"
#include "core/patterns/pattern_set.h"
#include "core/testing/faulty_dialect.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/IR/DialectRegistry.h"

namespace canon {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::MatchesRegex;
using ::testing::Not;

class CatalogTest : public testing::Test {
 protected:
  static mlir::DialectRegistry MakeRegistry() {
    mlir::DialectRegistry registry;
    RegisterUpstreamDialects(registry);
    RegisterFaultyDialect(registry);
    return registry;
  }

  std::vector<std::string> Names(const std::vector<std::string>& filter,
                                 int page_size = 0) const {
    v1::ListPatternsRequest request;
    request.mutable_filter()->Add(filter.begin(), filter.end());
    request.set_page_size(page_size);
    std::vector<std::string> names;
    do {
      const v1::ListPatternsResponse page = catalog.List(request).value();
      for (const v1::Pattern& each : page.patterns()) {
        names.push_back(each.name());
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return names;
  }

  std::string Complaint(const std::string& entry, Catalog::Folds folds) const {
    return std::string(catalog.Check("option", {entry}, folds).message());
  }

  const mlir::DialectRegistry registry = MakeRegistry();
  const Catalog catalog{registry};
};

TEST_F(CatalogTest, EveryNameIsPlainAndStandsForOneFullName) {
  mlir::MLIRContext context(registry);
  context.loadAllAvailableDialects();
  const PatternSet set(context);
  std::map<std::string, const PatternInfo*> by_name;
  for (const auto& [op, list] : set.frozen().getOpSpecificNativePatterns()) {
    for (const mlir::Pattern* pattern : list) {
      const PatternInfo& info = set.Info(*pattern);
      EXPECT_THAT(info.name, MatchesRegex("[A-Za-z0-9_]+(@[A-Za-z0-9_.]+)?"));
      const PatternInfo* first =
          by_name.emplace(info.name, &info).first->second;
      EXPECT_EQ(first->full_name, info.full_name);
      if (info.full_name.empty()) EXPECT_EQ(first, &info) << info.name;
    }
  }
  EXPECT_GT(by_name.size(), 350);
}

TEST_F(CatalogTest, NamesUnnamedPatternsAfterTheirOp) {
  EXPECT_THAT(Names({"op:cf.br"}), ElementsAre("canonicalize@cf.br"));
  EXPECT_THAT(
      Names({"op:cf.switch"}),
      IsSupersetOf({"canonicalize@cf.switch", "canonicalize6@cf.switch"}));
}

TEST_F(CatalogTest, SelectsByEveryKindOfName) {
  EXPECT_THAT(Names({"AddIAddConstant"}), ElementsAre("AddIAddConstant"));
  EXPECT_THAT(Names({"(anonymous namespace)::AddIAddConstant"}),
              ElementsAre("AddIAddConstant"));
  EXPECT_THAT(Names({"SimplifyAllocConst"}),
              ElementsAre("SimplifyAllocConst@memref.alloc",
                          "SimplifyAllocConst@memref.alloca"));
  EXPECT_THAT(Names({"harmful"}), ElementsAre("BreakUser"));
  EXPECT_THAT(Names({"op:linalg.matmul"}), Contains("EraseDeadLinalgOp"));
}

TEST_F(CatalogTest, AnyNameCanBeNarrowedToOneOp) {
  EXPECT_THAT(Names({"DimOfCastOp@tensor.dim"}), ElementsAre("DimOfCastOp"));
  const Selection selection({"DimOfCastOp@tensor.dim"});
  PatternInfo pattern;
  pattern.name = "DimOfCastOp";
  EXPECT_TRUE(selection.HasPattern(pattern, "tensor.dim"));
  EXPECT_FALSE(selection.HasPattern(pattern, "memref.dim"));
}

TEST_F(CatalogTest, ADialectHasThePatternsItBringsAndThoseOnItsOps) {
  EXPECT_THAT(Names({"dialect:linalg"}), Contains("FoldFillWithPad"));
  EXPECT_THAT(Names({"dialect:tensor"}), Contains("FoldFillWithPad"));
  EXPECT_THAT(Names({"dialect:arith"}), Not(Contains("FoldFillWithPad")));
}

TEST_F(CatalogTest, PagesAddUpToTheWhole) {
  EXPECT_EQ(Names({}, /*page_size=*/7), Names({}));
}

TEST_F(CatalogTest, SuggestsTheNearestNames) {
  constexpr auto kAllowed = Catalog::Folds::kAllowed;
  EXPECT_THAT(Complaint("AddIAddConstnat", kAllowed),
              HasSubstr("names are 'AddIAddConstant'"));
  EXPECT_THAT(Complaint("op:arith.adi", kAllowed),
              HasSubstr("'op:arith.addi'"));
  EXPECT_THAT(Complaint("arith.addi", kAllowed), HasSubstr("'op:arith.addi'"));
  EXPECT_THAT(Complaint("dialect:arit", kAllowed),
              HasSubstr("'dialect:arith'"));
  EXPECT_THAT(Complaint("", kAllowed), HasSubstr("matches nothing"));
  EXPECT_LT(Complaint(std::string(100000, 'x'), kAllowed).size(), 2000);
}

TEST_F(CatalogTest, TakesFoldersOnlyWhereTheyMeanSomething) {
  EXPECT_EQ(Complaint("fold:arith.addi", Catalog::Folds::kAllowed), "");
  EXPECT_THAT(Complaint("fold:arith.addi", Catalog::Folds::kRefused),
              HasSubstr("only disable-patterns"));
}

}  // namespace
}  // namespace canon
