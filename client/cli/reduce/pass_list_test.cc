#include "client/cli/reduce/pass_list.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon::cli {
namespace {

using ::testing::ElementsAre;

TEST(PassListTest, OptionsMayHoldPunctuation) {
  const PassList passes = SplitPipeline(R"x(m( a{p=x(y,z)} , f(b{s="},)"})))x");
  ASSERT_EQ(passes.size(), 2);
  EXPECT_EQ(passes[0].text, "a{p=x(y,z)}");
  EXPECT_EQ(passes[1].text, R"x(b{s="},)"})x");
  EXPECT_THAT(passes[1].anchors, ElementsAre("m", "f"));
}

TEST(PassListTest, JoiningUndoesSplitting) {
  for (const char* text : {"a", "a,b{c=d}", "m(f(a,b),c,g(h(d)),f(e))"})
    EXPECT_EQ(JoinPipeline(SplitPipeline(text)), text);
}

TEST(PassListTest, AnAnchorGoesWithItsLastPass) {
  PassList passes = SplitPipeline("m(a,f(b),c)");
  passes.erase(passes.begin() + 1);
  EXPECT_EQ(JoinPipeline(passes), "m(a,c)");
}

}  // namespace
}  // namespace canon::cli
