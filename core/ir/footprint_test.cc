#include "core/ir/footprint.h"

#include "core/testing/ir_test_base.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Optional;
using FootprintTest = IrTest;

TEST_F(FootprintTest, GuessListsDialectsByFirstMention) {
  EXPECT_THAT(
      GuessFootprint(R"(
      #enc = #sparse_tensor.encoding<>
      func.func @f(%p: !llvm<"ptr">) attributes {"gpu.kernel" = unit} {
        "scf.yield"() : () -> ()
        builtin.module {} my.op
        func.return
      })",
                     registry),
      Optional(ElementsAre("sparse_tensor", "func", "llvm", "gpu", "scf")));
}

TEST_F(FootprintTest, GuessIgnoresCommentsStringsAndNames) {
  EXPECT_THAT(GuessFootprint(R"(// shape.rank
      %arith.x = @tensor.y ^cf.z #scf {a = "linalg.fill", b = "\" tosa.add"})",
                             registry),
              Optional(IsEmpty()));
}

TEST_F(FootprintTest, GuessSurvivesTruncatedText) {
  for (const char* text : {"\"", "\"\\", "/", "//", "!", "{", "%"}) {
    EXPECT_THAT(GuessFootprint(text, registry), Optional(IsEmpty())) << text;
  }
}

TEST_F(FootprintTest, ConfirmsDialectsOfOpsTypesAndAttributeNames) {
  const auto module =
      Parse("func.func private @f(!shape.size) attributes {llvm.foo}");
  EXPECT_TRUE(ConfirmFootprint(*module, {"func", "shape", "llvm"}));
}

TEST_F(FootprintTest, RefusesADialectThatIsLoadedButUnused) {
  context.getOrLoadDialect("shape");
  EXPECT_FALSE(ConfirmFootprint(*Parse("func.func private @f()"), {"shape"}));
}

TEST_F(FootprintTest, RefusesWhatAContextRemembersByName) {
  for (const char* text : {
           R"(func.func private @f(!llvm.array<2 x struct<"p", (i8)>>))",
           "func.func private @f(!spirv.struct<p, (i32)>)",
       }) {
    EXPECT_FALSE(ConfirmFootprint(*Parse(text), {})) << text;
  }
}

}  // namespace
}  // namespace canon
