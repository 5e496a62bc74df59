// Tests the queries on a run that the engine has recorded.

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "core/engine.h"
#include "core/query/descendants.h"
#include "core/query/diff_runs.h"
#include "core/query/lineage.h"
#include "core/query/lists.h"
#include "core/testing/recorded_runs.h"
#include "core/testing/request.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/IR/DialectRegistry.h"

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
  IndexedRun Record(const std::string& input, const std::string& fields = "") {
    record::Run recorded;
    EXPECT_TRUE(engine
                    .Canonicalize(Request(input, fields),
                                  {.interruption = {}, .record = &recorded})
                    .ok());
    return Indexed(recorded);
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
        ListSteps(run, filter, PatternQuery(filter.pattern(), catalog),
                  Page::Unlimited());
    std::vector<int> lines;
    for (const v1::Step& step : listed.steps())
      lines.push_back(step.root().input().line());
    return lines;
  }

  const Catalog catalog{mlir::DialectRegistry()};
  Engine engine;
  const IndexedRun run = Record(kInput);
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

TEST_F(QueryTest, AStepWithVeryManyOpsGoesOnOnTheNextPage) {
  record::Run recorded;
  recorded.mutable_info()->set_run_id("id");
  recorded.add_strings("");
  recorded.add_ops();
  recorded.add_steps();
  record::Step& large = *recorded.add_steps();
  large.mutable_created()->Resize(100'000, 0);
  large.mutable_erased()->Resize(150'001, 0);
  recorded.add_steps()->add_erased(0);
  const IndexedRun indexed = Indexed(recorded);
  const PatternQuery any("", catalog);

  const v1::ListStepsResponse first = ListSteps(indexed, {}, any, PageOf(10));
  ASSERT_EQ(first.steps_size(), 2);
  EXPECT_EQ(first.steps(1).created_size(), 100'000);
  EXPECT_EQ(first.steps(1).erased_size(), 150'000);
  EXPECT_TRUE(first.last_step_continues());

  const v1::ListStepsResponse second =
      ListSteps(indexed, {}, any, PageOf(10, first.next_page_token()));
  ASSERT_EQ(second.steps_size(), 2);
  EXPECT_EQ(second.steps(0).number(), 2);
  EXPECT_EQ(second.steps(0).created_size(), 0);
  EXPECT_EQ(second.steps(0).erased_size(), 1);
  EXPECT_EQ(second.steps(1).erased_size(), 1);
  EXPECT_FALSE(second.last_step_continues());
  EXPECT_EQ(second.next_page_token(), "");
}

TEST_F(QueryTest, AFateWithItsFirstStepsIsTheStartOfTheWholeOne) {
  std::string text = "func.func private @use(i32)\nfunc.func @f(%v0: i32) {\n";
  for (int i = 0; i < 200; ++i) {
    absl::StrAppend(&text, absl::Substitute(R"(
      %k$0 = arith.constant 7 : i32
      %d$0 = arith.constant 9 : i32
      %v$1 = arith.addi %v$0, %k$0 : i32
      %m$0 = arith.muli %d$0, %v0 : i32
      func.call @use(%m$0) : (i32) -> ())",
                                            i, i + 1));
  }
  const std::string use = "\nfunc.call @use(%v200) : (i32) -> ()";
  for (const auto& [last, fields] :
       {std::pair(use, ""), std::pair(use, "pass_pipeline: 'canonicalize,cse'"),
        std::pair(use, "pass_pipeline: 'canonicalize,convert-arith-to-llvm'"),
        std::pair(std::string(), "config { top_down: false }")}) {
    const IndexedRun indexed = Record(text + last + "\nreturn\n}", fields);
    ASSERT_GT(indexed.root().shortcuts().size(), 0) << fields;
    for (OpId op = 0; op < 1000; op += 7) {
      Descendants whole = DescendantsOf(indexed, op);
      const Descendants start = DescendantsOf(indexed, op, /*max_steps=*/2);
      EXPECT_EQ(start.ops, whole.ops);
      EXPECT_EQ(start.inferred, whole.inferred);
      EXPECT_EQ(start.has_more_steps, whole.steps.size() > 2);
      whole.steps.resize(std::min<size_t>(whole.steps.size(), 2));
      ASSERT_EQ(start.steps, whole.steps) << fields << op;
    }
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

TEST_F(QueryTest, ATargetIsAValueOfTheInputOrOfTheOutput) {
  EXPECT_EQ(FateOf("%five").op().input().line(), 4);
  EXPECT_EQ(FateOf("@f:%product").op().input().line(), 7);
  for (const char* target : {"%c5_i32", "@f:%c5_i32", "%five"}) {
    EXPECT_EQ(
        Why(run, target, Page::Unlimited())->ancestries(0).op().output().line(),
        3)
        << target;
  }
  for (const char* target : {"%x", "%fiv", "@g:%five", "%"}) {
    EXPECT_THAT(Fate(run, target, Page::Unlimited()).status().ToString(),
                HasSubstr("no op defines"))
        << target;
  }
}

TEST_F(QueryTest, AFunctionIsNamedInTheGenericFormAndInQuotesToo) {
  const IndexedRun named = Record(R"(
"func.func"() <{function_type = () -> i1, sym_name = "generic"}> ({
  %0 = arith.constant true
  func.return %0 : i1
}) : () -> ()
func.func @"a:b c"() -> i1 {
  %0 = arith.constant true
  return %0 : i1
})");
  for (const auto& [target, line] :
       {std::pair("@generic:%0", 3), std::pair("@\"a:b c\":%0", 7)}) {
    const auto found = Fate(named, target, Page::Unlimited()).value();
    ASSERT_EQ(found.descents_size(), 1) << target;
    EXPECT_EQ(found.descents(0).op().input().line(), line) << target;
  }
}

TEST_F(QueryTest, AModuleThatDoesNotParseBorrowsNoOpFromItsNeighbors) {
  const IndexedRun split = Record(R"(func.func private @first()
// -----
func.func @broken() { {
// -----
// A comment.
func.func private @last())",
                                  "input_options { split_marker: '// -----' }");
  for (const char* target : {"3", "3:5", "5"}) {
    EXPECT_THAT(Fate(split, target, Page::Unlimited()).status().ToString(),
                HasSubstr("the input has no op"))
        << target;
  }
  for (const int line : {1, 6}) {
    const auto found = Fate(split, std::to_string(line), Page::Unlimited());
    EXPECT_EQ(found.value().descents(0).op().input().line(), line);
  }
}

TEST_F(QueryTest, EachPositionBelongsToTheOpThatItsTextIsPartOf) {
  const IndexedRun nested = Record(R"(#map = affine_map<(d0) -> (d0)>
func.func @f(%c: i1, %x: i32) -> i32 {
  %r:2 = scf.if %c -> (i32, i32) { %a = arith.addi %x, %x : i32 scf.yield %a, %a : i32, i32
  } else { // } "
    %b =
      arith.muli %x,
        %x {note = "}\"{"} : i32
    scf.yield %b, %b : i32, i32
  } {kept}
  cf.br ^next
^next:
  return %r#1 : i32
}
#loc = loc("x")
)");
  const auto op_at = [&](const std::string& target) -> std::string {
    const auto found = Fate(nested, target, Page::Unlimited());
    if (!found.ok()) return "nothing";
    std::string names;
    for (const v1::Descent& each : found->descents())
      names += (names.empty() ? "" : " ") + each.op().name();
    return names;
  };
  for (const auto& [target, name] :
       std::map<std::string, std::string>{{"1:1", "nothing"},
                                          {"2:20", "func.func"},
                                          {"3", "scf.if arith.addi scf.yield"},
                                          {"3:1", "scf.if"},
                                          {"3:35", "scf.if"},
                                          {"3:36", "arith.addi"},
                                          {"3:64", "arith.addi"},
                                          {"3:65", "scf.yield"},
                                          {"4", "scf.if"},
                                          {"5", "arith.muli"},
                                          {"6", "arith.muli"},
                                          {"7", "arith.muli"},
                                          {"7:30", "arith.muli"},
                                          {"9", "scf.if"},
                                          {"9:7", "scf.if"},
                                          {"11", "func.func"},
                                          {"13", "func.func"},
                                          {"14:3", "nothing"},
                                          {"%r#1", "scf.if"},
                                          {"%a", "arith.addi"},
                                          {"@f:%b", "arith.muli"}}) {
    EXPECT_EQ(op_at(target), name) << target;
  }
}

TEST_F(QueryTest, AQuotedLineIsCutBetweenCharacters) {
  std::string accents;
  for (int i = 0; i < 200; ++i) accents += "é";
  for (const char* name : {"a", "ab"}) {
    const IndexedRun long_line = Record(std::string("module attributes {x.") +
                                        name + " = \"" + accents + "\"} {}");
    const std::string text = Fate(long_line, "1", Page::Unlimited())
                                 ->descents(0)
                                 .op()
                                 .input()
                                 .text();
    EXPECT_THAT(text, testing::EndsWith("éé"));
    EXPECT_LE(text.size(), 200);
  }
}

TEST_F(QueryTest, AFailedRunSaysWhyItHasNoAnswer) {
  const IndexedRun failed = Record("oops");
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

  const v1::ListStepsResponse first = ListSteps(run, {}, {}, PageOf(1));
  const v1::ListStepsResponse rest =
      ListSteps(run, {}, {}, PageOf(100, first.next_page_token()));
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
