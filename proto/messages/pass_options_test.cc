#include "proto/messages/pass_options.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Parsed(const char* text) {
  const absl::StatusOr<v1::Config> config = ParsePassOptions(text);
  return config.ok() ? config->ShortDebugString()
                     : std::string(config.status().message());
}

auto Disabled(const std::string& value) {
  return ParsePassOptions("disable-patterns=" + value + " top-down=0")
      .value()
      .disable_patterns();
}

TEST(PassOptionsTest, LeavesUnnamedOptionsUnset) {
  EXPECT_EQ(Parsed(""), "");
  EXPECT_EQ(Parsed("  top-down=false "), "top_down: false");
}

TEST(PassOptionsTest, ReadsValuesAsMlirOptDoes) {
  EXPECT_EQ(Parsed("test-convergence"), "test_convergence: true");
  EXPECT_EQ(Parsed("top-down= fold=False"), "top_down: true fold: false");
  EXPECT_EQ(Parsed("max-iterations={0x10}"), "max_iterations: 16");
  EXPECT_EQ(Parsed("max-iterations=1 max-iterations=-1"), "max_iterations: -1");
  EXPECT_EQ(Parsed(R"(region-simplify="aggressive")"),
            "region_simplify: REGION_SIMPLIFY_AGGRESSIVE");
}

TEST(PassOptionsTest, ReadsLists) {
  EXPECT_THAT(Disabled(""), ElementsAre());
  EXPECT_THAT(Disabled("A,B"), ElementsAre("A", "B"));
  EXPECT_THAT(Disabled("{A, B}"), ElementsAre("A", "B"));
  EXPECT_THAT(Disabled("A disable-patterns=B"), ElementsAre("A", "B"));
  EXPECT_THAT(Disabled(R"({a b},"c,d",'e')"), ElementsAre("a b", "c,d", "e"));
}

TEST(PassOptionsTest, KeepsACppNameWholeWithOrWithoutBraces) {
  const std::string name = "(anonymous namespace)::F<a::B, C<d, e>>";
  for (const std::string& value :
       {name, "{" + name + "}", "{{" + name + "}}"}) {
    EXPECT_THAT(Disabled(value), ElementsAre(name));
  }
}

TEST(PassOptionsTest, NamesWhatIsWrong) {
  EXPECT_THAT(Parsed("topdown"), HasSubstr("no option 'topdown'"));
  EXPECT_THAT(Parsed("top-down=maybe"), HasSubstr("true or false"));
  EXPECT_THAT(Parsed("max-iterations"), HasSubstr("whole number"));
  EXPECT_THAT(Parsed("max-iterations=1,fold=0"), HasSubstr("whole number"));
  EXPECT_THAT(Parsed("max-iterations=99999999999999999999"),
              HasSubstr("whole number"));
  EXPECT_THAT(Parsed("region-simplify=unspecified"), HasSubstr("aggressive"));
  EXPECT_THAT(Parsed("disable-patterns=,A"), HasSubstr("none of them empty"));
  EXPECT_THAT(Parsed("disable-patterns={A"), HasSubstr("not closed"));
}

}  // namespace
}  // namespace canon
