// A pipeline that passes over settled functions must give the answer of one
// that does not.

#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "core/driver/in_process_executor.h"
#include "core/driver/recovery_loop.h"
#include "core/parallel/functions.h"
#include "core/passes/settled_functions.h"
#include "core/recovery/progress_marker.h"
#include "gtest/gtest.h"
#include "mlir/Parser/Parser.h"
#include "tests/property/describe_answer.h"
#include "tests/property/program_generator.h"

namespace canon {
namespace {

TEST(SettledTest, GivesTheAnswerOfAPipelineThatSkipsNothing) {
  constexpr uint32_t kModules = 60;
  const std::string ours =
      absl::StrCat("canonicalize{disable-patterns=",
                   absl::StrJoin(kAddressDependentPatterns, ","), "}");
  CompilerInstance compiler({});
  ProgressMarker progress;
  // An observer must see every attempt.
  Observer observer;
  InProcessExecutor skipping(compiler, {.progress = progress});
  InProcessExecutor thorough(
      compiler, {.progress = progress, .hooks = {.observer = &observer}});
  for (uint32_t seed = 0; seed < kModules && !HasFailure(); ++seed) {
    v1::CanonicalizeRequest request;
    for (uint32_t i = 0; i < 4; ++i)
      absl::StrAppend(request.mutable_input(),
                      absl::StrReplaceAll(GenerateProgram(seed * 4 + i),
                                          {{"@", absl::StrCat("@p", i)}}));
    const std::string passes =
        absl::StrJoin({ours, ours, std::string("cse"), ours,
                       std::string("loop-invariant-code-motion,sccp"), ours},
                      ",");
    request.set_pass_pipeline(
        seed % 2 == 0 ? passes : "builtin.module(func.func(" + passes + "))");
    request.mutable_output_options()->set_emit_bytecode(seed % 3 == 0);
    request.mutable_output_options()->set_print_debuginfo(seed % 3 == 1);
    const Job job = Job::From(request).value();
    EXPECT_EQ(Describe(RunWithRecovery(job, skipping).value()),
              Describe(RunWithRecovery(job, thorough).value()))
        << seed;
  }
}

TEST(SettledTest, HidesAFunctionOnlyWhileNothingThatItSeesHasChanged) {
  CompilerInstance compiler({});
  const std::unique_ptr<Context> context = compiler.contexts().TakeBlank();
  const auto module = mlir::parseSourceString<mlir::ModuleOp>(
      "memref.global @g : memref<i8>\nfunc.func @a() { return }\nfunc.func "
      "@b() { return }",
      &context->mlir());
  mlir::Operation& global = module.get().getBody()->front();
  mlir::Operation& last = module.get().getBody()->back();
  OpIds ids(0);
  module.get().walk([&](mlir::Operation* op) { ids.Of(op); });
  SettledFunctions settled(ids);
  const auto count_bodies = [&](const std::string& options,
                                bool settles = true) {
    settled.BeforeOtherPass(*module);
    settled.Hide(*module, context->patterns(), options);
    const int64_t count = CountFunctions(*module);
    settled.Restore(settles);
    EXPECT_EQ(CountFunctions(*module), 2);
    return count;
  };
  EXPECT_EQ(count_bodies("", /*settles=*/false), 2);
  EXPECT_EQ(count_bodies(""), 2);
  EXPECT_EQ(count_bodies(""), 0);
  last.getRegion(0).front().front().setAttr(
      "edited", mlir::UnitAttr::get(&context->mlir()));
  EXPECT_EQ(count_bodies(""), 1);
  global.setAttr("edited", mlir::UnitAttr::get(&context->mlir()));
  EXPECT_EQ(count_bodies(""), 2);
  EXPECT_EQ(count_bodies("region-simplify=disabled"), 2);
}

}  // namespace
}  // namespace canon
