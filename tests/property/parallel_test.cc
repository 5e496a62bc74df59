// On generated modules of many functions, the shortcuts must give the plain
// way's response and record, whatever the number of threads.

#include <algorithm>
#include <cstdint>
#include <string>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/engine.h"
#include "core/trace/record.pb.h"
#include "gtest/gtest.h"
#include "tests/property/program_generator.h"

namespace canon {
namespace {

constexpr uint32_t kModules = 120;
constexpr uint32_t kProgramsPerModule = 6;

// The order of a record's strings is its own affair.
void SortStrings(record::Run& run) {
  const auto unsorted = run.strings();
  auto& strings = *run.mutable_strings();
  std::sort(strings.begin(), strings.end());
  const auto sorted = [&](uint32_t index) {
    return std::lower_bound(strings.begin(), strings.end(),
                            unsorted[static_cast<int>(index)]) -
           strings.begin();
  };
  for (record::Op& op : *run.mutable_ops()) {
    op.set_name(sorted(op.name()));
    for (record::Place& place : *op.mutable_places()) {
      place.set_file_name(sorted(place.file_name()));
      place.set_name(sorted(place.name()));
    }
  }
  for (record::Step& step : *run.mutable_steps()) {
    step.set_pattern_name(sorted(step.pattern_name()));
    step.set_pattern_full_name(sorted(step.pattern_full_name()));
  }
}

class ShortcutsTest : public testing::Test {
 protected:
  // The response and the record, without their times.
  std::string Answer(const v1::CanonicalizeRequest& request, int threads,
                     size_t min_shortcut_bytes = 0) {
    record::Run run;
    v1::CanonicalizeResponse response =
        engine
            .Canonicalize(request, {.interruption = {},
                                    .record = &run,
                                    .threads = threads,
                                    .min_shortcut_bytes = min_shortcut_bytes})
            .value();
    response.mutable_summary()->clear_times();
    run.clear_info();
    SortStrings(run);
    for (record::Step& step : *run.mutable_steps()) step.clear_end_nanos();
    return response.DebugString() + run.DebugString();
  }

  void ExpectPlainAnswer(const v1::CanonicalizeRequest& request) {
    SCOPED_TRACE(request.config().ShortDebugString() + "\n" + request.input());
    const std::string plain = Answer(request, /*threads=*/1, SIZE_MAX);
    for (const int threads : {1, 3}) {
      EXPECT_EQ(Answer(request, threads), plain) << threads << " threads";
    }
  }

  void ExpectPlainAnswer(const std::string& input) {
    v1::CanonicalizeRequest request;
    request.set_input(input);
    request.mutable_output_options()->set_print_debuginfo(true);
    ExpectPlainAnswer(request);
  }

  bool GetsThrough(const v1::CanonicalizeRequest& request) {
    return std::holds_alternative<v1::CanonicalizeResponse>(
        engine
            .Try(request, {},
                 {.interruption = {}, .threads = 2, .min_shortcut_bytes = 0})
            .value());
  }

  Engine engine;
};

std::string Function(const std::string& name, const std::string& body = "") {
  return absl::StrCat("func.func @", name, "(%x: i32) -> i32 {\n", body,
                      "  %zero = arith.constant 0 : i32\n  %sum = arith.addi "
                      "%x, %zero : i32\n  return %sum : i32\n}\n");
}

TEST_F(ShortcutsTest, GiveThePlainAnswerOnGeneratedModules) {
  uint32_t got_through = 0;
  for (uint32_t seed = 0; seed < kModules && !HasFailure(); ++seed) {
    v1::CanonicalizeRequest request;
    for (uint32_t i = 0; i < kProgramsPerModule; ++i) {
      absl::StrAppend(
          request.mutable_input(),
          absl::StrReplaceAll(GenerateProgram(seed * kProgramsPerModule + i),
                              {{"@", absl::StrCat("@p", i)}}));
    }
    if (seed % 2 == 1)
      request.set_input("module @m {\n" + request.input() + "}\n");
    if (seed % 3 == 1) *request.mutable_config() = GenerateConfig(seed);
    if (seed % 7 == 1)
      request.mutable_config()->set_max_iterations(1 + seed % 2);
    // These walk tables that are keyed by address, so no two runs need agree.
    request.mutable_config()->add_disable_patterns(
        "MakeRegionBranchOpSuccessorInputsDead");
    request.mutable_config()->add_disable_patterns(
        "RemoveDuplicateSuccessorInputUses");
    request.mutable_output_options()->set_print_debuginfo(seed % 5 < 2);
    if (seed % 5 == 1)
      request.mutable_output_options()->set_locations(v1::LOCATIONS_FUSED);
    request.mutable_output_options()->set_emit_bytecode(seed % 10 == 3);
    request.mutable_trace_options()->set_enabled(seed % 11 != 1);
    ExpectPlainAnswer(request);
    if (GetsThrough(request)) ++got_through;
  }
  EXPECT_GT(got_through, kModules * 3 / 4);
}

TEST_F(ShortcutsTest, GiveEveryChunkTheAliasesAndItsLines) {
  v1::CanonicalizeRequest request;
  request.set_input("!word = i32\n\n");
  for (const char* name : {"a", "b", "c", "d"}) {
    request.mutable_input()->append(
        Function(name,
                 "  %y = arith.muli %x, %x : !word\n  \"test.op\"(%y) : (i32) "
                 "-> () loc(\"here\")\n"));
  }
  EXPECT_TRUE(GetsThrough(request));
  ExpectPlainAnswer(request.input());
}

TEST_F(ShortcutsTest, LeaveToThePlainWayWhatChunksWouldShare) {
  constexpr const char* kResource =
      "\"test.op\"() {a = #test.e1di64_elements<blob> : tensor<1xi64>} : () -> "
      "()\n";
  const std::string gap = Function("a") + Function("b");
  for (const char* twice :
       {"%v = \"test.op\"() : () -> i32\n", "  #alias = 1\n",
        "\"test.op\"() {a = distinct[0]<1>} : () -> ()\n", kResource,
        "func.func private @same()\n", "^block:\n"}) {
    ExpectPlainAnswer(absl::StrCat(twice, gap, twice, Function("c")));
  }
  ExpectPlainAnswer("module {\n" + gap + "}\nmodule {\n" + gap + "}\n");
  ExpectPlainAnswer("builtin.module {\n}\n" + gap);
}

TEST_F(ShortcutsTest, LeaveToThePlainWayWhatGoesWrong) {
  for (const char* body :
       {"  this does not parse\n", "  func.call @missing() : () -> ()\n",
        "  %v = \"test.op\"() : () -> tensor<?xi8>\n  %none = arith.xori %v, "
        "%v : tensor<?xi8>\n  \"test.op\"(%none) : (tensor<?xi8>) -> ()\n"}) {
    v1::CanonicalizeRequest request;
    request.set_input(Function("a") + Function("b", body) +
                      Function("c", body));
    EXPECT_FALSE(GetsThrough(request));
    ExpectPlainAnswer(request);
  }
}

}  // namespace

}  // namespace canon
