#include "core/driver/context_pool.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/testing/ir_test_base.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ContextPoolTest = IrTest;

// Leaves a mark on a context for `text`, and returns whether it had one.
bool Use(ContextPool& pool, const char* text, absl::Duration busy = {}) {
  std::unique_ptr<Context> context = pool.TakeFor(text);
  const bool marked = context->mlir().allowsUnregisteredDialects();
  context->mlir().allowUnregisteredDialects();
  context->patterns();
  pool.Return(std::move(context), busy);
  pool.Settle();
  return marked;
}

TEST_F(ContextPoolTest, ReusesOnlyForTheSameDialectsInAKnownOrder) {
  ContextPool pool(registry, {});
  EXPECT_FALSE(Use(pool, "scf.if tensor.dim"));
  EXPECT_TRUE(Use(pool, "scf.for tensor.cast scf.if"));
  EXPECT_FALSE(Use(pool, "tensor.dim scf.if"));
  EXPECT_FALSE(Use(pool, "scf.if"));
}

TEST_F(ContextPoolTest, ServesAKnownOrderOfTheSameDialectsWithItsOwnPatterns) {
  ContextPool pool(registry, {.max_idle_contexts = 1});
  const std::vector<std::string> first =
      pool.TakeFor("scf.if memref.load")->patterns().registrants();
  EXPECT_FALSE(Use(pool, "memref.load scf.if"));
  EXPECT_TRUE(Use(pool, "scf.if memref.load"));
  EXPECT_EQ(pool.TakeFor("scf.if memref.load")->patterns().registrants(),
            first);
  EXPECT_NE(pool.TakeFor("memref.load scf.if")->patterns().registrants(),
            first);
}

TEST_F(ContextPoolTest, NeverReusesForLargeOrStatefulText) {
  ContextPool pool(registry, {.max_text_bytes = 20});
  for (const char* text :
       {"dense_resource<w>", "scf.if scf.if scf.if scf.if"}) {
    Use(pool, text);
    EXPECT_EQ(pool.idle_contexts(), 0) << text;
  }
}

TEST_F(ContextPoolTest, EvictsTheLeastRecentlyUsed) {
  ContextPool pool(registry, {.max_idle_contexts = 2});
  for (const char* text : {"scf.if", "cf.br", "scf.if", "math.abs"}) {
    Use(pool, text);
  }
  EXPECT_EQ(pool.idle_contexts(), 2);
  EXPECT_TRUE(Use(pool, "scf.if"));
  EXPECT_FALSE(Use(pool, "cf.br"));
}

TEST_F(ContextPoolTest, ReplacesAContextThatHasWorkedLong) {
  ContextPool pool(registry, {.max_busy_time = absl::Seconds(3)});
  Use(pool, "scf.if", absl::Seconds(2));
  EXPECT_TRUE(Use(pool, "scf.if", absl::Seconds(2)));
  EXPECT_EQ(pool.idle_contexts(), 1);
  EXPECT_FALSE(Use(pool, "scf.if"));
}

TEST_F(ContextPoolTest, DropsAContextThatLoadedAnotherDialect) {
  ContextPool pool(registry, {});
  std::unique_ptr<Context> grown = pool.TakeFor("scf.if");
  grown->mlir().getOrLoadDialect("shape");
  pool.Return(std::move(grown), absl::ZeroDuration());
  pool.Settle();
  EXPECT_EQ(pool.TakeFor("scf.if")->mlir().getLoadedDialect("shape"), nullptr);
}

}  // namespace
}  // namespace canon
