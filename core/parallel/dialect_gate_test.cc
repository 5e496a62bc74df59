#include "core/parallel/dialect_gate.h"

#include <string>
#include <thread>
#include <vector>

#include "absl/time/clock.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "mlir/IR/Dialect.h"

namespace canon {
namespace {

TEST(DialectGateTest, LoadsDialectsInTheOrderOfTheChunks) {
  std::vector<std::string> loaded;
  mlir::DialectRegistry registry;
  for (const std::string name : {"a", "b", "c", "later"}) {
    registry.insertDynamic(name,
                           [&, name](auto*, auto*) { loaded.push_back(name); });
  }
  mlir::MLIRContext context(registry);
  const std::vector<std::string> wanted = {"c", "a", "c", "b"};
  {
    DialectGate gate(context);
    std::vector<std::jthread> threads;
    for (size_t chunk = wanted.size(); chunk-- > 0;) {
      threads.emplace_back([&, chunk] {
        gate.Parse(chunk, [&] {
          EXPECT_NE(context.getOrLoadDialect(wanted[chunk]), nullptr);
        });
      });
      absl::SleepFor(absl::Milliseconds(5));  // Lets the last chunk ask first.
    }
  }
  context.getOrLoadDialect("later");
  EXPECT_THAT(loaded, testing::ElementsAre("c", "a", "b", "later"));
}

}  // namespace
}  // namespace canon
