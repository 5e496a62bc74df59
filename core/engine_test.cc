#include "core/engine.h"

#include <mutex>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/testing/faulty_dialect.h"
#include "core/testing/request.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "proto/messages/proto_time.h"

namespace canon {
namespace {

using ::testing::HasSubstr;

constexpr char kChain[] = R"(func.func @f(%x: i32) -> i32 {
  %k = arith.constant 2 : i32
  %a = arith.addi %x, %k : i32
  %b = arith.addi %a, %k : i32
  %c = arith.addi %b, %k : i32
  return %c : i32
})";

// Everything in a response that must be reproducible.
std::string Answer(Engine& engine, const v1::CanonicalizeRequest& request) {
  v1::CanonicalizeResponse response = engine.Canonicalize(request).value();
  response.mutable_summary()->clear_times();
  return response.DebugString();
}

class EngineTest : public testing::Test {
 protected:
  v1::CanonicalizeResponse Run(const std::string& input,
                               const std::string& fields = "") {
    return engine.Canonicalize(Request(input, fields)).value();
  }

  Engine engine{{.register_dialects = RegisterFaultyDialect}};
};

TEST_F(EngineTest, SummarizesARunThatConverges) {
  const v1::CanonicalizeResponse response = Run(kChain);
  const v1::Summary& summary = response.summary();
  EXPECT_THAT(response.output(), HasSubstr("arith.addi %arg0, %c6_i32"));
  EXPECT_TRUE(summary.changed());
  EXPECT_TRUE(summary.converged());
  EXPECT_EQ(summary.stopped_by(), v1::LIMIT_UNSPECIFIED);
  EXPECT_EQ(summary.iterations(), 2);
  const v1::PhaseTimes& times = summary.times();
  for (const auto& phase :
       {times.setup(), times.parse(), times.verify_input(), times.rewrite(),
        times.verify_output(), times.print()}) {
    EXPECT_GT(FromProto(phase), absl::ZeroDuration());
  }

  const v1::Summary again = Run(response.output()).summary();
  EXPECT_FALSE(again.changed());
  EXPECT_EQ(again.steps(), 0);
  EXPECT_EQ(again.iterations(), 1);
}

TEST_F(EngineTest, NamesTheLimitThatStoppedARun) {
  for (const auto& [config, limit] : {
           std::pair("max_iterations: 0", v1::LIMIT_MAX_ITERATIONS),
           std::pair("max_iterations: 1", v1::LIMIT_MAX_ITERATIONS),
           std::pair("max_num_rewrites: 0", v1::LIMIT_MAX_NUM_REWRITES),
           std::pair("max_iterations: 1 max_num_rewrites: 1",
                     v1::LIMIT_MAX_NUM_REWRITES),
           std::pair("stop_after_step: 1", v1::LIMIT_STOP_AFTER_STEP),
       }) {
    const auto response = Run(kChain, absl::StrCat("config {", config, "}"));
    EXPECT_EQ(response.outcome(), v1::OUTCOME_OK) << config;
    EXPECT_FALSE(response.summary().converged()) << config;
    EXPECT_EQ(response.summary().stopped_by(), limit) << config;
  }
}

TEST_F(EngineTest, StepsCountOnAcrossASplitInput) {
  const int64_t steps = Run(kChain).summary().steps();
  const std::string split = "input_options {split_marker: '// -----'}";
  const std::string twice = absl::StrCat(kChain, "\n// -----\n", kChain);
  EXPECT_EQ(Run(twice, split).summary().steps(), 2 * steps);
  EXPECT_EQ(
      Run(twice, absl::StrCat(split, "config {stop_after_step: ", steps, "}"))
          .output(),
      absl::StrCat(Run(kChain).output(), "// -----\n",
                   Run(kChain, "config {max_iterations: 0}").output()));
}

TEST_F(EngineTest, RefusesBadOptions) {
  for (const char* fields : {
           "config {max_iterations: -2}",
           "config {max_num_rewrites: -2}",
           "config {stop_after_step: -2}",
           "config {region_simplify: 9}",
           "config {disable_patterns: 'Nope'}",
           "config {enable_patterns: 'fold:arith.addi'}",
           "output_options {elide_elementsattrs_if_larger: -1}",
       }) {
    EXPECT_TRUE(absl::IsInvalidArgument(
        engine.Canonicalize(Request(kChain, fields)).status()))
        << fields;
  }
}

TEST_F(EngineTest, BadIrIsAResponseWithStructuredDiagnostics) {
  EXPECT_EQ(Run("func.func").outcome(), v1::OUTCOME_PARSE_FAILED);

  const auto response =
      Run("func.func @f() -> i32 {\n  return\n}", "input_name: 'a.mlir'");
  EXPECT_EQ(response.outcome(), v1::OUTCOME_INVALID_INPUT);
  EXPECT_EQ(response.output(), "");
  ASSERT_EQ(response.diagnostics_size(), 1);
  const v1::Diagnostic& error = response.diagnostics(0);
  EXPECT_EQ(error.severity(), v1::SEVERITY_ERROR);
  EXPECT_EQ(error.location().ShortDebugString(),
            R"(file: "a.mlir" line: 2 column: 3)");
  EXPECT_EQ(error.source_line(), "  return");
  ASSERT_EQ(error.notes_size(), 1);
  EXPECT_THAT(error.notes(0).message(), HasSubstr("see current operation"));
}

TEST_F(EngineTest, AnInterruptionEndsALongRun) {
  int polls = 0;
  RunControl control;
  control.interruption = [&] {
    return ++polls < 3 ? absl::OkStatus() : absl::CancelledError();
  };
  EXPECT_TRUE(absl::IsCancelled(
      engine
          .Canonicalize(Request(R"("faulty.count"() {n = 20000} : () -> ())"),
                        control)
          .status()));
}

TEST_F(EngineTest, AnInterruptionIsHeardBetweenTheModulesOfASplitInput) {
  RunControl control;
  control.interruption = [] { return absl::CancelledError(); };
  const auto request = Request("oops\n// -----\noops",
                               "input_options {split_marker: '// -----'}");
  EXPECT_TRUE(
      absl::IsCancelled(engine.Canonicalize(request, control).status()));
}

// Pairs of these trip over each other in one shared context.
std::vector<v1::CanonicalizeRequest> RequestsWithHistory() {
  const auto resource = [](const char* bytes) {
    return absl::StrCat(
        "module attributes {a.w = dense_resource<w> : tensor<1xi8>} {}\n"
        "{-# dialect_resources: {builtin: {w: \"0x01000000",
        bytes, "\"}} #-}");
  };
  return {
      Request(resource("01")),
      Request(resource("02")),
      Request(R"(llvm.func @f(!llvm.struct<"p", (i32)>))"),
      Request(R"(llvm.func @f(!llvm.struct<"p", (f64)>))"),
      // Spellings that the guess from the text does not see through.
      Request("module attributes {a.w = #test.e1di64_elements<w> : "
              "tensor<3xi64>} {}"),
      Request(R"(llvm.func @f(!llvm.struct< "p", (i8)>))"),
      Request(R"(llvm.func @f(!llvm.struct< "p", (i16)>))"),
      Request(R"(!unused = !llvm.struct< "p", (i1)> llvm.func @f())"),
      Request(R"(llvm.func @f(!llvm.struct< "p", opaque>))"),
      Request("func.func private @f(!spirv.struct<p, (i32)>)"),
      Request("func.func private @f(!spirv.struct<p, (f32)>)"),
      Request("module attributes {a.d = distinct[7]<unit>} {}"),
      Request(R"("my.op"() : () -> ())"),
      Request(R"("my.op"() : () -> ())",
              "input_options {allow_unregistered_dialects: true}"),
      Request(kChain),
      Request(kChain, "config {disable_patterns: 'dialect:arith'}"),
      Request(kChain, "input_name: 'x' output_options {print_debuginfo: true}"),
      Request(kChain, "output_options {emit_bytecode: true}"),
  };
}

TEST_F(EngineTest, ConcurrentAnswersAreThoseOfANewContext) {
  const std::vector<v1::CanonicalizeRequest> requests = RequestsWithHistory();
  Engine reference(
      {.register_dialects = RegisterFaultyDialect, .reuse_contexts = false});
  std::vector<std::string> expected;
  expected.reserve(requests.size());
  for (const auto& request : requests) {
    expected.push_back(Answer(reference, request));
  }

  std::vector<std::jthread> callers;
  callers.reserve(4);
  for (int seed = 0; seed < 4; ++seed) {
    callers.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (int round = 0; round < 300; ++round) {
        const size_t pick = random() % requests.size();
        ASSERT_EQ(Answer(engine, requests[pick]), expected[pick]);
      }
    });
  }
}

TEST_F(EngineTest, RunsATaskOnEveryHelper) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  Engine().RunOnEachHelper([&] {
    const std::scoped_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
  });
  EXPECT_EQ(threads.size(), Engine::MaxThreads());
}

}  // namespace
}  // namespace canon
