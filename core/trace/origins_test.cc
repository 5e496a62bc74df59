// The rules of attribution, through the engine: who stands for whom.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/engine.h"
#include "core/query/descendants.h"
#include "core/query/describe.h"
#include "core/testing/faulty_dialect.h"
#include "core/testing/recorded_runs.h"
#include "core/trace/origin_graph.h"
#include "core/trace/record.pb.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

class OriginsTest : public testing::Test {
 protected:
  // For each output op with a named origin: "OP: NAME NAME ...".
  std::vector<std::string> Trace(const std::string& input,
                                 const std::string& fields = "") {
    v1::CanonicalizeRequest request;
    EXPECT_TRUE(
        google::protobuf::TextFormat::ParseFromString(fields, &request));
    request.set_input("func.func private @use(i32)\n" + input);
    response =
        engine.Canonicalize(request, {.interruption = {}, .record = &run})
            .value();
    EXPECT_EQ(response.outcome(), v1::OUTCOME_OK) << response.DebugString();

    std::vector<OpId> ops =
        FindOps(run, [](OpId, const record::Op& op) { return op.survives(); });
    SortByOutput(RecordReader(run), ops);
    std::vector<std::string> lines;
    for (const OpId op : ops) {
      std::vector<std::string> names;
      for (const Origin& origin : OriginsOf(RecordReader(run), op).list)
        names.push_back(NameOf(origin.op));
      std::erase(names, "");
      if (names.empty()) continue;
      lines.push_back(absl::StrCat(DescribeOp(RecordReader(run), op).name(),
                                   ": ", absl::StrJoin(names, " ")));
    }
    return lines;
  }

  std::string NameOf(OpId op) const {
    return DescribeOp(RecordReader(run), op).locations(0).name();
  }

  v1::OpFate FateOf(const std::string& name) const {
    const auto named = [&](OpId id, const record::Op& op) {
      return op.is_input() && NameOf(id) == name;
    };
    return canon::FateOf(Indexed(run), FindOps(run, named).at(0));
  }

  Engine engine{{.register_dialects = RegisterFaultyDialect}};
  record::Run run;
  v1::CanonicalizeResponse response;
};

TEST_F(OriginsTest, AUserThatOnlyGetsANewOperandHasItselfAlone) {
  EXPECT_THAT(Trace(R"(func.func @f(%x: i32) {
    %zero = arith.constant 0 : i32 loc("zero")
    %same = arith.addi %x, %zero : i32 loc("add")
    func.call @use(%same) : (i32) -> () loc("call")
    return
  })"),
              ElementsAre("func.call: call"));
  EXPECT_EQ(FateOf("call"), v1::OP_FATE_KEPT);
  EXPECT_EQ(FateOf("add"), v1::OP_FATE_ERASED);
}

TEST_F(OriginsTest, AnOpStandsForOneThatFoldedToIt) {
  EXPECT_THAT(Trace(R"(func.func @f(%x: i32) -> (i32, i32) {
    %zero = arith.constant 0 : i32 loc("zero")
    %square = arith.muli %x, %x : i32 loc("square")
    %same = arith.addi %square, %zero : i32 loc("add")
    return %same, %zero : i32, i32
  })"),
              ElementsAre("arith.constant: zero", "arith.muli: square add"));
  EXPECT_EQ(FateOf("add"), v1::OP_FATE_ABSORBED);
}

TEST_F(OriginsTest, AnOpChangedInPlaceStandsForWhatItNoLongerNeeds) {
  EXPECT_THAT(Trace(R"(func.func @f(%m: memref<4xi32>, %i: index) -> i32 {
    %cast = memref.cast %m : memref<4xi32> to memref<?xi32> loc("cast")
    %v = memref.load %cast[%i] : memref<?xi32> loc("load")
    return %v : i32
  })"),
              ElementsAre("memref.load: load cast"));
}

TEST_F(OriginsTest, ConstantsThatAFolderBuildsUnseenStandForItsOp) {
  EXPECT_THAT(
      Trace(
          R"(func.func @f(%m: memref<4x4xi32>) -> (memref<i32>, index, index) {
    %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m
        : memref<4x4xi32> -> memref<i32>, index, index, index, index, index loc("metadata")
    return %base, %sizes#0, %sizes#1 : memref<i32>, index, index
  })"),
      ElementsAre("arith.constant: metadata",
                  "memref.extract_strided_metadata: metadata"));
  EXPECT_FALSE(HasSeveralOrigins(RecordReader(run),
                                 response.trace().fusions(0).op().id()));
  EXPECT_EQ(engine.Replay(run, {.diffs = true})->at(1).diff.find("+ %new"), 0);
  EXPECT_EQ(run.steps(0).created_size(), 2);
  EXPECT_EQ(run.steps(0).modified_size(), 2);
}

TEST_F(OriginsTest, WhatWasDeadFromTheStartIsNobodysOrigin) {
  for (const char* order : {"true", "false"}) {
    EXPECT_THAT(Trace(R"(func.func @f(%x: i32, %p: i1) -> (i32, i32) {
      %first = arith.constant 9 : i32 loc("dead twin before")
      %nine = arith.constant 9 : i32 loc("nine")
      %last = arith.constant 9 : i32 loc("dead twin after")
      %square = arith.muli %x, %x : i32 loc("square")
      %zero = arith.constant 0 : i32 loc("only the dead use it")
      %same = arith.addi %square, %zero : i32 loc("would fold")
      %end = arith.xori %same, %x : i32 loc("end of dead chain")
      %unused = scf.if %p -> i32 {
        %nested = arith.constant 9 : i32 loc("in a dead op")
        scf.yield %nested : i32
      } else { scf.yield %x : i32 }
      return %nine, %square : i32, i32
    ^unreachable:
      %lost = arith.constant 9 : i32 loc("in a dead block")
      return %lost, %lost : i32, i32
    })",
                      absl::StrCat("config {top_down: ", order, "}")),
                ElementsAre("arith.constant: nine", "arith.muli: square"));
    EXPECT_EQ(FateOf("dead twin before"), v1::OP_FATE_DEAD);
    EXPECT_EQ(FateOf("would fold"), v1::OP_FATE_DEAD);
  }
}

TEST_F(OriginsTest, ADeadConstantThatAbsorbsALiveOneStandsForIt) {
  EXPECT_THAT(Trace(R"(func.func @f() -> i32 {
    %unused = arith.constant 2 : i32 loc("dead")
    %a = arith.constant 2 : i32 loc("lhs")
    %b = arith.constant 3 : i32 loc("rhs")
    %c = arith.muli %a, %b : i32 loc("mul")
    return %c : i32
  })"),
              ElementsAre("arith.constant: mul lhs rhs"));
}

TEST_F(OriginsTest, ASharedOperandGoesToTheRewriteThatTakesItsLastLiveUse) {
  EXPECT_THAT(Trace(R"(func.func @f(%x: i32) -> (i32, i32) {
    %k = arith.constant 3 : i32 loc("k")
    %a = arith.muli %k, %k : i32 loc("early")
    %b = arith.addi %k, %k : i32 loc("late")
    %unused = arith.muli %x, %k : i32
    return %a, %b : i32, i32
  })"),
              testing::UnorderedElementsAre("arith.constant: early",
                                            "arith.constant: late k"));
}

TEST_F(OriginsTest, ADeadOpThatALimitSparesHasItself) {
  EXPECT_THAT(Trace(R"(%c = arith.constant 1 : i32 loc("spared"))",
                    "config {max_iterations: 0}"),
              ElementsAre("arith.constant: spared"));
  EXPECT_EQ(FateOf("spared"), v1::OP_FATE_KEPT);
}

TEST_F(OriginsTest, ABranchThatIsNotTakenIsNobodysOrigin) {
  EXPECT_THAT(Trace(R"(func.func @f(%x: i32) -> i32 {
    %true = arith.constant true loc("true")
    %r = scf.if %true -> i32 {
      %a = arith.muli %x, %x : i32 loc("taken")
      scf.yield %a : i32
    } else {
      %nine = arith.constant 9 : i32 loc("hoisted from there")
      %b = arith.divui %x, %nine : i32
      func.call @use(%b) : (i32) -> () loc("not taken")
      scf.yield %b : i32
    } loc("if")
    return %r : i32
  })"),
              ElementsAre("arith.muli: taken true if"));
  EXPECT_EQ(FateOf("not taken"), v1::OP_FATE_ERASED);
}

TEST_F(OriginsTest, ACopiedBodyKeepsItsOriginsOpByOp) {
  EXPECT_THAT(Trace(R"(#id = affine_map<(i) -> (i)>
  func.func @f(%t: tensor<4xf32>) -> tensor<?xf32> {
    %cast = tensor.cast %t : tensor<4xf32> to tensor<?xf32> loc("cast")
    %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]}
        outs(%cast : tensor<?xf32>) {
    ^body(%v: f32):
      %a = arith.addf %v, %v : f32 loc("double")
      %b = arith.mulf %a, %a : f32 loc("square")
      linalg.yield %b : f32
    } -> tensor<?xf32> loc("generic")
    return %r : tensor<?xf32>
  })"),
              IsSupersetOf({"linalg.generic: generic cast",
                            "arith.addf: double", "arith.mulf: square"}));
}

TEST_F(OriginsTest, BlocksThatMergeInSeveralRoundsPairOffOpByOp) {
  EXPECT_THAT(Trace(R"(func.func @f(%p: i1, %q: i1, %x: i32) {
    cf.cond_br %p, ^a, ^b
  ^a:
    func.call @use(%x) : (i32) -> () loc("a")
    cf.cond_br %q, ^c, ^end
  ^b:
    func.call @use(%x) : (i32) -> () loc("b")
    cf.cond_br %q, ^d, ^end
  ^c:
    vector.print %x : i32 loc("c")
    return
  ^d:
    vector.print %x : i32 loc("d")
    return
  ^end:
    return
  })",
                    "config {region_simplify: REGION_SIMPLIFY_AGGRESSIVE}"),
              ElementsAre("func.call: a b", "vector.print: c d"));
}

TEST_F(OriginsTest, ACommonSubexpressionStandsForItsTwin) {
  EXPECT_THAT(Trace(R"(func.func @f(%x: i32) -> (i32, i32) {
    %a = arith.muli %x, %x : i32 loc("one")
    %b = arith.muli %x, %x : i32 loc("other")
    return %a, %b : i32, i32
  })",
                    "config {cse_between_iterations: true}"),
              ElementsAre("arith.muli: one other"));
}

constexpr char kFused[] =
    "output_options {locations: LOCATIONS_FUSED print_debuginfo: true "
    "print_local_scope: true}";

TEST_F(OriginsTest, AFusedLocationIsFlatAndWithoutDuplicates) {
  for (const char* tracing : {"", "trace_options {enabled: false}"}) {
    Trace(R"(func.func @f() -> (i32, i32, i32) {
      %a = arith.constant 9 : i32 loc(fused<"old">["x", fused<1>["y", "z"]])
      %b = arith.constant 9 : i32 loc("y")
      %c = arith.constant 9 : i32 loc(unknown)
      return %a, %b, %c : i32, i32, i32 loc(fused<"untouched">["r", "s"])
    })",
          absl::StrCat(kFused, tracing));
    EXPECT_THAT(
        response.output(),
        HasSubstr(R"(9 : i32 loc(fused<"constant-merge">["x", "y", "z"]))"));
    EXPECT_THAT(response.output(),
                HasSubstr(R"(loc(fused<"untouched">["r", "s"]))"));
  }
}

TEST_F(OriginsTest, FusionsAndFusedLocationsAreCappedAndSaySo) {
  std::string input = "func.func @f() {\n";
  for (int i = 0; i < 500; ++i) {
    absl::StrAppend(&input, "%c", i, " = arith.constant 7 : i32 loc(\"at", i,
                    "\")\nfunc.call @use(%c", i, ") : (i32) -> ()\n");
  }
  const std::vector<std::string> lines = Trace(input + "return }", kFused);
  EXPECT_EQ(std::ranges::count(lines.at(0), ' '), 500);
  EXPECT_EQ(run.nodes_size(), 499);

  const v1::Fusion& fusion = response.trace().fusions(0);
  EXPECT_EQ(fusion.origins_size(), kMaxFusedOrigins);
  EXPECT_TRUE(fusion.more_origins());
  const std::string& output = response.output();
  const size_t start =
      output.find(R"(fused<"constant-merge, truncated">["at0", )");
  ASSERT_NE(start, std::string::npos) << output;
  const std::string parts =
      output.substr(output.find('[', start),
                    output.find(']', start) - output.find('[', start));
  EXPECT_EQ(std::ranges::count(parts, ',') + 1, kMaxFusedOrigins);
}

TEST_F(OriginsTest, AReplayIsRefusedIfItGivesAnotherRun) {
  Trace(
      "func.func @f(%x: i32) -> i32 { %a = arith.xori %x, %x : i32 return %a : "
      "i32 }");
  EXPECT_THAT(engine.Replay(run, {.diffs = true})->at(1).diff,
              HasSubstr("- %a = arith.xori %x, %x"));

  record::Run other_output = run;
  other_output.mutable_output_text()->append(" ");
  record::Run other_step = run;
  other_step.mutable_steps(0)->set_kind(v1::STEP_KIND_DEAD_OP);
  for (const record::Run& changed : {other_output, other_step}) {
    EXPECT_THAT(
        std::string(engine.Replay(changed, {.diffs = true}).status().message()),
        HasSubstr("does not reproduce"));
  }
}

TEST_F(OriginsTest, AFewOpsMayTakeAnyNumberOfSteps) {
  std::string counters;
  for (int i = 0; i < 12; ++i) {
    counters += "\"faulty.count\"() {n = 25000} : () -> ()\n";
  }
  EXPECT_THAT(Trace(counters), testing::IsEmpty());
  EXPECT_THAT(response.output(), HasSubstr("n = 0"));
  EXPECT_EQ(response.trace().not_stored_reason(), "");
  EXPECT_GE(run.steps_size(), 300'000);
  EXPECT_EQ(run.steps_size(), response.summary().steps());
}

}  // namespace
}  // namespace canon
