// Tests the queries on a run that the engine has recorded.

#include <string>
#include <vector>

#include "core/engine.h"
#include "core/query/compare.h"
#include "core/query/lineage.h"
#include "core/query/lists.h"
#include "core/testing/request.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

// The output has the constant 5 on line 3, and the product on line 4.
constexpr char kInput[] = R"(func.func @f(%x: i32) -> i32 {
  %two = arith.constant 2 : i32 loc("src/model.py":10:1)
  %three = arith.constant 3 : i32 loc("bias")
  %five = arith.addi %two, %three : i32
  %unused = arith.subi %x, %x : i32

  %product = arith.muli %x, %five : i32
  return %product : i32
})";

class QueryTest : public testing::Test {
 protected:
  record::Run Record(const std::string& input, const std::string& fields = "") {
    record::Run recorded;
    EXPECT_TRUE(engine
                    .Canonicalize(Request(input, fields),
                                  {.interruption = {}, .record = &recorded})
                    .ok());
    return recorded;
  }

  static Page PageOf(int size, const std::string& token = "") {
    v1::WhyRequest request;
    request.set_page_size(size);
    request.set_page_token(token);
    return Page::Of(request).value();
  }

  v1::Descent FateOf(const std::string& target) const {
    return Fate(run, target, Page::Unlimited()).value().descents(0);
  }

  std::vector<int> StepsWhere(const std::string& fields) const {
    v1::StepFilter filter;
    EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(fields, &filter));
    const v1::ListStepsResponse listed =
        ListSteps(run, filter, Page::Unlimited());
    std::vector<int> lines;
    for (const v1::Step& step : listed.steps())
      lines.push_back(step.root().input().line());
    return lines;
  }

  Engine engine;
  const record::Run run = Record(kInput);
};

TEST_F(QueryTest, WhyGivesTheSameOriginsOnPagesOfAnySize) {
  for (const int size : {1, 2, 100}) {
    std::vector<int> lines;
    std::string token;
    do {
      const v1::WhyResponse page = Why(run, "3", PageOf(size, token)).value();
      EXPECT_EQ(page.ancestries(0).op().output().text(),
                "%c5_i32 = arith.constant 5 : i32");
      for (const v1::Origin& origin : page.ancestries(0).origins())
        lines.push_back(origin.op().input().line());
      token = page.next_page_token();
    } while (!token.empty());
    EXPECT_THAT(lines, ElementsAre(4, 2, 3)) << size;
  }
}

TEST_F(QueryTest, FateTellsKeptAbsorbedAndDeadOpsApart) {
  EXPECT_EQ(FateOf("7").fate(), v1::OP_FATE_KEPT);
  EXPECT_EQ(FateOf("7").descendants(0).output().line(), 4);
  EXPECT_EQ(FateOf("2").fate(), v1::OP_FATE_ABSORBED);
  EXPECT_EQ(FateOf("2").descendants(0).output().line(), 3);
  EXPECT_EQ(FateOf("5").fate(), v1::OP_FATE_DEAD);
  EXPECT_THAT(FateOf("5").descendants(), IsEmpty());
}

TEST_F(QueryTest, ATargetIsALineAFileOrAName) {
  for (const char* target : {"2", "model.py:10", "./src/model.py:10:1"}) {
    EXPECT_EQ(FateOf(target).op().input().line(), 2) << target;
  }
  EXPECT_EQ(FateOf("bias").op().input().line(), 3);
  EXPECT_EQ(FateOf("6").op().input().line(), 5);  // Line 6 is blank.
  for (const char* target : {"99", "odel.py:10", "model.py:10:2", "bia"}) {
    EXPECT_TRUE(absl::IsNotFound(Fate(run, target, Page::Unlimited()).status()))
        << target;
  }
}

TEST_F(QueryTest, AFailedRunSaysWhyItHasNoAnswer) {
  const record::Run failed = Record("oops");
  EXPECT_THAT(Why(failed, "1", Page::Unlimited()).status().ToString(),
              HasSubstr("has no output"));
  EXPECT_THAT(Fate(failed, "1", Page::Unlimited()).status().ToString(),
              HasSubstr("before its first step"));
}

TEST_F(QueryTest, StepsAreFilteredAndPaged) {
  EXPECT_THAT(StepsWhere("pattern: 'fold:arith.addi'"), ElementsAre(4));
  EXPECT_THAT(StepsWhere("kind: STEP_KIND_DEAD_OP"),
              UnorderedElementsAre(2, 3, 5));
  EXPECT_THAT(StepsWhere("op: 'arith.subi'"), ElementsAre(5));

  const v1::ListStepsResponse first = ListSteps(run, {}, PageOf(1));
  const v1::ListStepsResponse rest =
      ListSteps(run, {}, PageOf(100, first.next_page_token()));
  EXPECT_EQ(rest.steps(0).number(), 2);
  EXPECT_EQ(first.steps_size() + rest.steps_size(), run.steps_size());
  EXPECT_EQ(rest.next_page_token(), "");
}

TEST_F(QueryTest, OnlyAnOpWithSeveralOriginsIsAFusion) {
  const v1::ListFusionsResponse listed = ListFusions(run, Page::Unlimited());
  ASSERT_EQ(listed.fusions_size(), 1);
  EXPECT_EQ(listed.fusions(0).op().output().line(), 3);
}

TEST_F(QueryTest, TwoRunsAgreeUpToTheirFirstDifferentStep) {
  const v1::DiffRunsResponse same = DiffRuns(run, Record(kInput));
  EXPECT_TRUE(same.same_output());
  EXPECT_EQ(same.common_steps(), run.steps_size());

  const v1::DiffRunsResponse cut =
      DiffRuns(run, Record(kInput, "config { stop_after_step: 1 }"));
  EXPECT_TRUE(cut.same_input());
  EXPECT_FALSE(cut.same_output());
  EXPECT_EQ(cut.common_steps(), 1);
  EXPECT_EQ(cut.first().next_step().number(), 2);
  EXPECT_FALSE(cut.second().has_next_step());
}

}  // namespace
}  // namespace canon
