// On generated modules of many functions, the parallel path must give the
// serial path's response and record, whatever the number of threads.

#include <cstdint>
#include <string>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/driver/in_process_executor.h"
#include "core/driver/recovery_loop.h"
#include "core/recovery/progress_marker.h"
#include "gtest/gtest.h"
#include "tests/property/describe_answer.h"
#include "tests/property/program_generator.h"

namespace canon {
namespace {

constexpr uint32_t kModules = 120;
constexpr uint32_t kProgramsPerModule = 6;

class ParallelTest : public testing::Test {
 protected:
  std::string AnswerOf(const v1::CanonicalizeRequest& request, int threads,
                       size_t min_parallel_bytes = 0) {
    InProcessExecutor executor = ExecutorWith(threads, min_parallel_bytes);
    return Describe(
        RunWithRecovery(Job::From(request).value(), executor).value());
  }

  void ExpectSerialAnswer(const v1::CanonicalizeRequest& request) {
    SCOPED_TRACE(request.config().ShortDebugString() + "\n" + request.input());
    const std::string serial = AnswerOf(request, /*threads=*/1, SIZE_MAX);
    for (const int threads : {1, 3}) {
      EXPECT_EQ(AnswerOf(request, threads), serial) << threads << " threads";
    }
  }

  // Returns whether the parallel path answers without help from the serial one.
  bool GetsThrough(const v1::CanonicalizeRequest& request) {
    return std::holds_alternative<Answer>(
        ExecutorWith(/*threads=*/2, /*min_parallel_bytes=*/0)
            .Execute(Job::From(request).value(), {})
            .value());
  }

  InProcessExecutor ExecutorWith(int threads, size_t min_parallel_bytes) {
    return {compiler,
            {.progress = progress,
             .threads = threads,
             .hooks = {.min_parallel_bytes = min_parallel_bytes}}};
  }

  CompilerInstance compiler{{}};
  ProgressMarker progress;
};

std::string Function(const std::string& name, const std::string& body = "") {
  return absl::StrCat("func.func @", name, "(%x: i32) -> i32 {\n", body,
                      "  %zero = arith.constant 0 : i32\n  %sum = arith.addi "
                      "%x, %zero : i32\n  return %sum : i32\n}\n");
}

TEST_F(ParallelTest, GivesTheSerialAnswerOnGeneratedModules) {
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
    for (const char* pattern : kAddressDependentPatterns) {
      request.mutable_config()->add_disable_patterns(pattern);
    }
    request.mutable_output_options()->set_print_debuginfo(seed % 5 < 2);
    if (seed % 5 == 1)
      request.mutable_output_options()->set_locations(v1::LOCATIONS_FUSED);
    request.mutable_output_options()->set_emit_bytecode(seed % 10 == 3);
    request.mutable_trace_options()->set_enabled(seed % 11 != 1);
    ExpectSerialAnswer(request);
    if (GetsThrough(request)) ++got_through;
  }
  EXPECT_GT(got_through, kModules * 3 / 4);
}

TEST_F(ParallelTest, LeavesWhatGoesWrongToTheSerialPath) {
  for (const char* body :
       {"  func.call @missing() : () -> ()\n",
        "  %v = \"test.op\"() : () -> tensor<?xi8>\n  %none = arith.xori %v, "
        "%v : tensor<?xi8>\n  \"test.op\"(%none) : (tensor<?xi8>) -> ()\n"}) {
    v1::CanonicalizeRequest request;
    request.set_input(Function("a") + Function("b", body) +
                      Function("c", body));
    EXPECT_FALSE(GetsThrough(request));
    ExpectSerialAnswer(request);
  }
}

}  // namespace
}  // namespace canon
