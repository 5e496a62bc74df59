#include "core/passes/pipeline.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::testing::HasSubstr;

std::string Format(const PipelineElement& element) {
  if (!element.is_nested)
    return absl::StrCat(element.name, "[", element.options, "]");
  return absl::StrCat(
      element.name, "(",
      absl::StrJoin(element.elements, " ",
                    [](std::string* out, const PipelineElement& each) {
                      out->append(Format(each));
                    }),
      ")");
}

TEST(PipelineTest, ReadsNestingAndOptionsWhateverTheSpacing) {
  const Pipeline pipeline =
      ParsePipeline(
          " any ( cse ,\r\n func.func(canonicalize {a={b,(c} d=1}),any() ) ")
          .value();
  EXPECT_EQ(Format(pipeline.root),
            "any(cse[] func.func(canonicalize[a={b,(c} d=1]) any())");
  EXPECT_FALSE(pipeline.nests_implicitly);

  const auto passes = PassesOf(pipeline.root);
  ASSERT_EQ(passes.size(), 2);
  EXPECT_FALSE(passes[0]->is_canonicalize());
  EXPECT_TRUE(passes[1]->is_canonicalize());
}

TEST(PipelineTest, ABareListRunsOnTheModuleAndNestsImplicitly) {
  const Pipeline pipeline = ParsePipeline("cse,func.func(sccp)").value();
  EXPECT_EQ(Format(pipeline.root), "builtin.module(cse[] func.func(sccp[]))");
  EXPECT_TRUE(pipeline.nests_implicitly);
}

TEST(PipelineTest, SaysWhatIsMissingAndWhere) {
  const std::pair<std::string, const char*> cases[] = {
      {"cse,", "at its end: '' does not refer to a registered pass"},
      {"cse sccp", "at 'sccp': expected ','"},
      {"any(cse))", "at ')': encountered extra closing ')'"},
      {"any(cse", "at its end: encountered unbalanced parentheses"},
      {"any(a()()", "at '()': expected ','"},
      {"cse{a={b}", "at 'a={b}': missing closing '}'"},
      {std::string(100'000, 'a'), "at most 65536 bytes"}};
  for (const auto& [text, message] : cases) {
    const absl::Status status = ParsePipeline(text).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    EXPECT_THAT(std::string(status.message()), HasSubstr(message));
  }
}

TEST(PipelineTest, OnlyKnownPassesAreTakenToIgnoreLocations) {
  const auto may_read = [](const char* text) {
    return MayReadLocations(ParsePipeline(text).value());
  };
  EXPECT_FALSE(may_read("any(inline,func.func(cse,canonicalize))"));
  EXPECT_TRUE(may_read("any(func.func(generate-runtime-verification))"));
  EXPECT_TRUE(may_read("inline{default-pipeline=strip-debuginfo}"));
}

}  // namespace
}  // namespace canon
