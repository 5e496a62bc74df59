// This program is linked so that MLIR bypasses one of the hooks.

#include <string>

#include "core/engine.h"
#include "core/hooks/hooks.h"
#include "core/ir/dialects.h"
#include "core/testing/request.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace canon {
namespace {

using ::testing::HasSubstr;

constexpr char kInput[] = R"(
func.func private @twice(%x: index) -> index {
  %y = affine.apply affine_map<(i) -> (i * 2)>(%x)
  return %y : index
}
func.func @f(%n: index, %m: memref<?xindex>) {
  affine.for %i = 0 to %n {
    %y = func.call @twice(%i) : (index) -> index
    memref.store %y, %m[%i] : memref<?xindex>
  }
  return
})";

constexpr char kLowering[] =
    "builtin.module(inline,lower-affine,func.func(canonicalize,cse),"
    "convert-scf-to-cf,convert-to-llvm,canonicalize)";

std::string RunUpstream(const std::string& pipeline) {
  mlir::DialectRegistry registry;
  RegisterUpstreamDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  auto module = mlir::parseSourceString<mlir::ModuleOp>(kInput, &context);
  mlir::PassManager manager(&context);
  static_cast<mlir::OpPassManager&>(manager) =
      *mlir::parsePassPipeline(pipeline);
  EXPECT_TRUE(mlir::succeeded(manager.run(*module)));
  std::string text;
  llvm::raw_string_ostream(text) << *module << "\n\n";
  return text;
}

absl::StatusOr<v1::CanonicalizeResponse> Ask(const std::string& pipeline,
                                             const std::string& fields = "") {
  v1::CanonicalizeRequest request = Request(kInput, fields);
  request.set_pass_pipeline(pipeline);
  return Engine().Canonicalize(request);
}

TEST(UnwatchedTest, TheCheckNoticesTheBypass) {
  EXPECT_FALSE(HooksAreInstalled());
}

TEST(UnwatchedTest, APipelineGivesMlirsOutputAndSaysWhyItHasNoTrace) {
  const v1::CanonicalizeResponse response = Ask(kLowering).value();
  EXPECT_EQ(response.output(), RunUpstream(kLowering));
  EXPECT_TRUE(response.summary().changed());
  EXPECT_THAT(response.trace().not_stored_reason(),
              HasSubstr("cannot see inside MLIR's passes"));
  EXPECT_EQ(response.trace().steps_size(), 0);
}

TEST(UnwatchedTest, APassThatDoesNothingIsNoChange) {
  EXPECT_FALSE(Ask("builtin.module(cse)").value().summary().changed());
}

TEST(UnwatchedTest, OurOwnCanonicalizerIsStillTraced) {
  EXPECT_EQ(Ask("builtin.module(func.func(canonicalize))")
                .value()
                .trace()
                .not_stored_reason(),
            "");
}

TEST(UnwatchedTest, RefusesWhatWouldTakeTheHooks) {
  for (const char* fields : {"config { stop_after_step: 1 }",
                             "config { disable_patterns: 'dialect:affine' }",
                             "output_options { locations: LOCATIONS_FUSED }"}) {
    EXPECT_EQ(Ask(kLowering, fields).status().code(),
              absl::StatusCode::kFailedPrecondition)
        << fields;
  }
}

}  // namespace
}  // namespace canon
