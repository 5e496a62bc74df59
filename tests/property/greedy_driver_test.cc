// On generated programs and options, the engine must agree with MLIR's own
// greedy driver: the same IR, the same locations, the same verdict. Where
// that driver leaves invalid IR, the engine must recover instead.

#include <cstdint>
#include <string>

#include "core/engine.h"
#include "core/testing/ir_test_base.h"
#include "gtest/gtest.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tests/property/program_generator.h"

namespace canon {
namespace {

constexpr uint32_t kPrograms = 3000;

mlir::GreedyRewriteConfig ToMlir(const v1::Config& config) {
  using Level = mlir::GreedySimplifyRegionLevel;
  constexpr Level kLevels[] = {Level::Disabled, Level::Normal,
                               Level::Aggressive};
  return mlir::GreedyRewriteConfig()
      .setUseTopDownTraversal(config.top_down())
      .setRegionSimplificationLevel(kLevels[config.region_simplify() - 1])
      .setMaxIterations(config.max_iterations())
      .setMaxNumRewrites(config.max_num_rewrites())
      .enableFolding(config.fold())
      .enableConstantCSE(config.cse_constants());
}

class GreedyDriverTest : public IrTest {
 protected:
  struct Expectation {
    std::string output;
    bool converged = false;
    bool is_valid = false;
  };

  Expectation AskMlir(const v1::CanonicalizeRequest& request) {
    mlir::MLIRContext fresh(registry, mlir::MLIRContext::Threading::DISABLED);
    const auto module = mlir::parseSourceString<mlir::ModuleOp>(
        request.input(), &fresh, request.input_name());
    mlir::RewritePatternSet patterns(&fresh);
    for (const mlir::Dialect* dialect : fresh.getLoadedDialects()) {
      dialect->getCanonicalizationPatterns(patterns);
    }
    for (const auto op : fresh.getRegisteredOperations()) {
      op.getCanonicalizationPatterns(patterns, &fresh);
    }
    std::erase_if(patterns.getNativePatterns(), [](const auto& pattern) {
      return llvm::any_of(kAddressDependentPatterns, [&](const char* name) {
        return pattern->getDebugName().ends_with(name);
      });
    });
    const bool converged = mlir::succeeded(mlir::applyPatternsGreedily(
        *module, std::move(patterns), ToMlir(request.config())));
    return {Print(*module, request.output_options().print_debuginfo()) + "\n",
            converged, mlir::succeeded(mlir::verify(*module))};
  }
};

TEST_F(GreedyDriverTest, AgreesOnGeneratedPrograms) {
  Engine engine;
  uint32_t changed = 0;
  uint32_t cut_short = 0;
  uint32_t recovered = 0;
  for (uint32_t seed = 0; seed < kPrograms; ++seed) {
    v1::CanonicalizeRequest request;
    request.set_input(GenerateProgram(seed));
    request.set_input_name("generated.mlir");
    *request.mutable_config() = GenerateConfig(seed);
    for (const char* pattern : kAddressDependentPatterns) {
      request.mutable_config()->add_disable_patterns(pattern);
    }
    request.mutable_output_options()->set_print_local_scope(true);
    request.mutable_output_options()->set_print_debuginfo(seed % 4 != 0);
    SCOPED_TRACE(testing::Message()
                 << "seed " << seed << ": "
                 << request.config().ShortDebugString() << "\n"
                 << request.input());

    const auto response = engine.Canonicalize(request).value();
    ASSERT_EQ(response.outcome(), v1::OUTCOME_OK) << response.DebugString();
    const Expectation expected = AskMlir(request);
    if (!expected.is_valid) {
      ASSERT_GT(response.summary().recoveries(), 0);
      ++recovered;
      continue;
    }
    ASSERT_EQ(response.output(), expected.output);
    ASSERT_EQ(response.summary().converged(), expected.converged);
    changed += response.summary().changed() ? 1 : 0;
    cut_short += expected.converged ? 0 : 1;
  }
  // Agreement means little unless the programs give the drivers work.
  EXPECT_GT(changed, kPrograms * 9 / 10);
  EXPECT_GT(cut_short, kPrograms / 10);
  EXPECT_LT(recovered, kPrograms / 20);
}

}  // namespace
}  // namespace canon
