// Recovery from the faults that leave the process alive, through the engine.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/engine.h"
#include "core/recovery/planner.h"
#include "core/testing/faulty_dialect.h"
#include "core/testing/request.h"
#include "core/trace/record.pb.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "proto/messages/enum_words.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

// One line: a function that folds to its argument in three steps.
std::string Sound(int number) {
  return absl::StrFormat(
      "func.func @sound%d(%%x: i32) -> i32 { %%k = arith.constant 0 : i32 "
      "%%y = arith.addi %%k, %%x : i32 return %%y : i32 }\n",
      number);
}

// One line: a function whose fold is sound only if `type` has a static shape.
std::string XorWithItself(int number, const std::string& type) {
  return absl::StrFormat(
      "func.func @xor%1$d(%%v: %2$s) -> %2$s { %%z = arith.xori %%v, %%v : "
      "%2$s "
      "return %%z : %2$s }\n",
      number, type);
}

class RecoveryTest : public testing::Test {
 protected:
  // Each recovery as "LINE CAUSE CULPRIT".
  std::vector<std::string> Run(const std::string& input,
                               const std::string& fields = "") {
    response = engine
                   .Canonicalize(Request(input, fields),
                                 {.interruption = {}, .record = &run})
                   .value();
    std::vector<std::string> found;
    for (const v1::Recovery& each : response.recoveries()) {
      found.push_back(absl::StrCat(each.location().line(), " ",
                                   ToWord(each.cause()), " ", each.pattern()));
    }
    if (response.outcome() == v1::OUTCOME_OK) {
      EXPECT_EQ(engine
                    .Canonicalize(Request(response.output(),
                                          "config {max_iterations: 0}"))
                    ->outcome(),
                v1::OUTCOME_OK);
    }
    return found;
  }

  Engine engine{{.register_dialects = RegisterFaultyDialect}};
  v1::CanonicalizeResponse response;
  record::Run run;
};

TEST_F(RecoveryTest, LeavesOutAFoldThatDoesNotFitItsOp) {
  for (const auto& [op, complaint] : {
           std::pair(R"(%r = "faulty.wrong_value"(%x) : (i32) -> f32)",
                     "type 'i32' instead of 'f32'"),
           std::pair(R"(%r = "faulty.wrong_constant"() : () -> f32)",
                     "type 'i1' instead of 'f32'"),
           std::pair(
               R"(%r, %s = "faulty.wrong_count"(%x) : (i32) -> (f32, f32))",
               "1 results instead of 2"),
       }) {
    // The dead op makes for a second iteration, but not for a second warning.
    EXPECT_THAT(
        Run(absl::StrCat(
            "func.func @f(%x: i32) -> f32 { %dead = arith.addi %x, %x : i32\n",
            op, "\nreturn %r : f32 }")),
        ElementsAre(HasSubstr("2 invalid-ir fold:faulty.wrong_")));
    EXPECT_EQ(response.summary().steps(), 1);
    ASSERT_EQ(response.diagnostics_size(), 1);
    EXPECT_EQ(response.diagnostics(0).severity(), v1::SEVERITY_WARNING);
    EXPECT_THAT(response.diagnostics(0).message(), HasSubstr(complaint));
  }
}

TEST_F(RecoveryTest, FindsTheOneStepAmongManyThatBrokeTheIr) {
  for (const int before : {0, 1, 5, 6, 86, 199}) {
    std::string input;
    for (int i = 0; i < 200; ++i) {
      input +=
          i != before
              ? Sound(i)
              : R"(func.func @f() -> i32 { %r = "faulty.break_ir"() : () -> i32 return %r : i32 })"
                "\n";
    }
    EXPECT_THAT(Run(input),
                ElementsAre(absl::StrCat(before + 1, " invalid-ir BreakUser")));
    EXPECT_THAT(response.output(), Not(HasSubstr("arith.")));
    EXPECT_THAT(response.recoveries(0).detail(), HasSubstr("has 0 operands"));
    EXPECT_EQ(response.recoveries(0).after_step(), 3 * before);
  }
  EXPECT_THAT(Run(response.output(), "config {disable_patterns: 'harmful'}"),
              IsEmpty());
}

TEST_F(RecoveryTest, LeavesOutWhatVerifiesButWouldNotParse) {
  EXPECT_THAT(
      Run(XorWithItself(0, "tensor<?xi8>") + XorWithItself(1, "tensor<2xi8>") +
          R"(%t = "faulty.break_type"() : () -> tensor<2xf32>)"),
      ElementsAre("1 invalid-ir fold:arith.xori", "3 invalid-ir BreakType"));
  EXPECT_THAT(response.output(), HasSubstr("dense<0> : tensor<2xi8>"));
}

TEST_F(RecoveryTest, LetsAnInvalidTypePassThatIsGoneByTheEnd) {
  EXPECT_THAT(Run(R"(func.func @f(%v: tensor<?xi8>) -> tensor<?xi8> {
    %z = arith.xori %v, %v : tensor<?xi8>
    %w = arith.addi %v, %z : tensor<?xi8>
    return %w : tensor<?xi8>
  })"),
              IsEmpty());
  EXPECT_THAT(response.output(), HasSubstr("return %arg0"));
}

TEST_F(RecoveryTest, BreaksACycleAtItsFirstStep) {
  for (const auto& [op, culprit] : {
           std::pair(R"("faulty.spin"() : () -> ())", "fold:faulty.spin"),
           std::pair(R"("faulty.ping"() : () -> ())", "Ping"),
           std::pair(R"("faulty.count"() {n = -1 : i64} : () -> ())",
                     "CountDown"),
       }) {
    for (const char* config :
         {"", "top_down: false", "max_iterations: -1 max_num_rewrites: 1"}) {
      EXPECT_THAT(Run(Sound(0) + op, absl::StrCat("config {", config, "}")),
                  ElementsAre(absl::StrCat("2 cycle ", culprit)));
      EXPECT_THAT(response.output(), HasSubstr(op));
      EXPECT_EQ(response.summary().steps(), 3);
      EXPECT_TRUE(response.summary().converged());
    }
  }
}

TEST_F(RecoveryTest, BreaksAnOpThatFeedsItself) {
  EXPECT_THAT(Run("%k = arith.constant 3 : i64\n%n = arith.addi %n, %k : i64"),
              ElementsAre("2 cycle AddIAddConstant"));
}

TEST_F(RecoveryTest, KeepsACycleBrokenWhenAnotherPatternRebuildsItsOp) {
  EXPECT_THAT(
      Run("%v = vector.broadcast %v : vector<4xf32> to vector<4xf32>\n" +
          Sound(0)),
      testing::SizeIs(testing::Lt(5)));
  EXPECT_THAT(response.output(), Not(HasSubstr("arith.")));
}

TEST_F(RecoveryTest, AStrictRunBlamesWhatAnotherWouldLeaveOut) {
  Run("%k = arith.constant 1 : i8\n%n = arith.addi %n, %k : i8",
      "config {strict: true}");
  ASSERT_EQ(response.diagnostics_size(), 1);
  EXPECT_THAT(response.diagnostics(0).message(),
              HasSubstr("pattern AddIAddConstant"));
}

TEST_F(RecoveryTest, LetsLongFiniteRunsBe) {
  const std::string counter = R"("faulty.count"() {n = 10000} : () -> ())"
                              "\n";
  EXPECT_THAT(Run(counter + counter), IsEmpty());
  EXPECT_EQ(response.summary().steps(), 20000);

  // From the bottom, one op absorbs all the others.
  std::string chain =
      "func.func @f(%v0: i64) -> i64 { %k = arith.constant 1 : i64\n";
  for (int i = 0; i < 5000; ++i) {
    absl::StrAppendFormat(&chain, "%%v%d = arith.addi %%v%d, %%k : i64\n",
                          i + 1, i);
  }
  EXPECT_THAT(Run(chain + "return %v5000 : i64 }", "config {top_down: false}"),
              IsEmpty());
  EXPECT_THAT(response.output(), HasSubstr("arith.constant 5000"));
}

TEST_F(RecoveryTest, LetsTheLimitsEndACycleIfTheySoonWill) {
  EXPECT_THAT(
      Run(R"("faulty.ping"() : () -> ())", "config {max_num_rewrites: 500}"),
      IsEmpty());
  EXPECT_EQ(response.summary().steps(), 5000);
}

TEST_F(RecoveryTest, WidensWhatItLeavesOutWhenACulpritKeepsFailing) {
  std::string same_types;
  std::string other_types;
  for (int i = 0; i < 60; ++i) {
    same_types += XorWithItself(i, "tensor<?xi8>");
    other_types += XorWithItself(i, absl::StrCat("tensor<?x", i + 1, "xi8>"));
  }
  const std::string sound = XorWithItself(60, "tensor<2xi8>") + Sound(0);
  EXPECT_EQ(Run(same_types + sound).size(), 17);
  EXPECT_EQ(response.recoveries(16).scope(), v1::SCOPE_SAME_TYPES);
  EXPECT_THAT(response.output(), HasSubstr("dense<0> : tensor<2xi8>"));

  EXPECT_EQ(Run(other_types + sound).size(), 33);
  EXPECT_EQ(response.recoveries(32).scope(), v1::SCOPE_SAME_NAME);
  EXPECT_THAT(response.output(), Not(HasSubstr("arith.addi")));
}

TEST_F(RecoveryTest, StopsRewritingAfterTooManyFaults) {
  std::string input;
  for (const char* op : {"spin", "ping", "pong", "break_type"}) {
    for (int i = 1; i <= 30; ++i) {
      absl::StrAppendFormat(&input, "\"faulty.%s\"() : () -> tensor<%dxf32>\n",
                            op, i);
    }
  }
  EXPECT_EQ(Run(input + Sound(0)).size(), kMaxFaults);
  EXPECT_EQ(response.recoveries().rbegin()->scope(), v1::SCOPE_EVERYTHING);
  EXPECT_EQ(response.outcome(), v1::OUTCOME_OK);
  EXPECT_EQ(response.summary().stopped_by(), v1::LIMIT_RECOVERIES);
}

TEST_F(RecoveryTest, AStrictRunFailsTheModuleAndNamesTheCulprit) {
  for (const std::string& bad :
       {XorWithItself(0, "tensor<?xi8>"),
        std::string(R"("faulty.spin"() : () -> ())"
                    "\n"),
        std::string(R"("faulty.wrong_constant"() : () -> f32)"
                    "\n")}) {
    EXPECT_THAT(
        Run(absl::StrCat(Sound(1), "// -----\n", bad, "// -----\n", Sound(2)),
            "config {strict: true} input_options {split_marker: '// -----'}"),
        IsEmpty());
    EXPECT_EQ(response.outcome(), v1::OUTCOME_FAULTY_REWRITE);
    EXPECT_EQ(response.output(),
              absl::StrCat(engine.Canonicalize(Request(Sound(1)))->output(),
                           "// -----\n// -----\n",
                           engine.Canonicalize(Request(Sound(2)))->output()));
    ASSERT_EQ(response.diagnostics_size(), 1);
    EXPECT_EQ(response.diagnostics(0).severity(), v1::SEVERITY_ERROR);
    EXPECT_EQ(response.diagnostics(0).location().line(), 3);
    EXPECT_THAT(response.diagnostics(0).message(), HasSubstr("the fold of"));
  }
}

TEST_F(RecoveryTest, AReplayLeavesOutTheSame) {
  Run(R"("faulty.ping"() : () -> ())"
      "\n" +
      XorWithItself(0, "tensor<?xi8>") + Sound(0));
  EXPECT_EQ(run.recoveries_size(), 2);
  EXPECT_EQ(engine.Replay(run, {.diffs = true})->size(), 3);
}

TEST_F(RecoveryTest, WarnsWhenTheIterationsRunOut) {
  Run(Sound(0), "config {max_iterations: 1}");
  ASSERT_EQ(response.diagnostics_size(), 1);
  EXPECT_EQ(response.diagnostics(0).severity(), v1::SEVERITY_WARNING);
  EXPECT_EQ(response.diagnostics(0).message(),
            "did not converge within max-iterations=1");
  for (const char* config :
       {"config {max_iterations: 0}", "config {max_iterations: 2}"}) {
    Run(Sound(0), config);
    EXPECT_THAT(response.diagnostics(), IsEmpty());
  }
}

}  // namespace

}  // namespace canon
