#include "core/ir/load_order.h"

#include "core/testing/ir_test_base.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Optional;
using LoadOrderTest = IrTest;

TEST_F(LoadOrderTest, GuessListsDialectsByFirstMention) {
  EXPECT_THAT(
      GuessLoadOrder(R"(
      #enc = #sparse_tensor.encoding<>
      func.func @f(%p: !llvm<"ptr">) attributes {"gpu.kernel" = unit} {
        "scf.yield"() : () -> ()
        builtin.module {} my.op
        func.return
      })",
                     registry),
      Optional(ElementsAre("sparse_tensor", "func", "llvm", "gpu", "scf")));
}

TEST_F(LoadOrderTest, GuessIgnoresCommentsStringsAndNames) {
  EXPECT_THAT(GuessLoadOrder(R"(// shape.rank
      %arith.x = @tensor.y ^cf.z #scf {a = "linalg.fill", b = "\" tosa.add"})",
                             registry),
              Optional(IsEmpty()));
}

TEST_F(LoadOrderTest, GuessSurvivesTruncatedText) {
  for (const char* text : {"\"", "\"\\", "/", "//", "!", "{", "%"}) {
    EXPECT_THAT(GuessLoadOrder(text, registry), Optional(IsEmpty())) << text;
  }
}

TEST_F(LoadOrderTest, ConfirmsDialectsOfOpsTypesAndAttributeNames) {
  const auto module =
      Parse("func.func private @f(!shape.size) attributes {llvm.foo}");
  EXPECT_TRUE(ConfirmLoadOrder(*module, {"func", "shape", "llvm"}));
}

TEST_F(LoadOrderTest, RefusesADialectThatIsLoadedButUnused) {
  context.getOrLoadDialect("shape");
  EXPECT_FALSE(ConfirmLoadOrder(*Parse("func.func private @f()"), {"shape"}));
}

TEST_F(LoadOrderTest, RefusesWhatAContextRemembersByName) {
  for (const char* text : {
           R"(func.func private @f(!llvm.array<2 x struct<"p", (i8)>>))",
           "func.func private @f(!spirv.struct<p, (i32)>)",
       }) {
    EXPECT_FALSE(ConfirmLoadOrder(*Parse(text), {})) << text;
  }
}

}  // namespace
}  // namespace canon
