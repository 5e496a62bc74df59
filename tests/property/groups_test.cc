// A module that is cut into groups must give the serial path's response and
// record, whichever of its groups have run before.

#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "core/driver/grouped_job.h"
#include "core/driver/in_process_executor.h"
#include "core/driver/recovery_loop.h"
#include "core/recovery/progress_marker.h"
#include "gtest/gtest.h"
#include "tests/property/describe_answer.h"
#include "tests/property/program_generator.h"

namespace canon {
namespace {

constexpr char kOnFunctions[] =
    "builtin.module(func.func(canonicalize,cse,canonicalize))";

v1::CanonicalizeRequest RequestFor(const std::string& text,
                                   const std::string& pipeline = "") {
  v1::CanonicalizeRequest request;
  request.set_input(text);
  request.set_pass_pipeline(pipeline);
  request.mutable_input_options()->set_allow_unregistered_dialects(true);
  return request;
}

class GroupsTest : public testing::Test {
 protected:
  // Returns whether groups gave the answer. By default each op is a group.
  bool ExpectSerialAnswer(const v1::CanonicalizeRequest& request,
                          size_t group_bytes = 0) {
    const Job job =
        Job::From(request, Naming::kAnonymousIfNameIsUnused).value();
    const std::optional<Answer> answer = InGroups(job, group_bytes);
    if (!answer) return false;
    EXPECT_EQ(
        Describe(*answer),
        Describe(RunWithRecovery(job, executor, /*is_serial=*/true).value()))
        << request.input();
    return true;
  }

  std::optional<Answer> InGroups(const Job& job, size_t group_bytes) {
    const auto grouped = GroupedJob::From(
        job, compiler, {.min_input_bytes = 0, .group_bytes = group_bytes});
    if (grouped == nullptr) return std::nullopt;
    GroupedJob::Results results;
    for (size_t i = 0; i < grouped->size(); ++i) {
      const Job part = grouped->JobAt(i);
      const auto [entry, is_new] = known.try_emplace(
          part.request.DebugString() + grouped->GroupAt(i).DebugString());
      ++(is_new ? executed : reused);
      if (is_new)
        entry->second =
            executor.ExecuteGroup(part, grouped->GroupAt(i)).value();
      const auto* result = std::get_if<record::GroupResult>(&entry->second);
      if (result == nullptr || !result->has_output()) return std::nullopt;
      results.push_back(*result);
    }
    return grouped->Join(results);
  }

  CompilerInstance compiler{{}};
  ProgressMarker progress;
  InProcessExecutor executor{compiler, {.progress = progress}};
  std::map<std::string, GroupExecutionResult> known;
  int executed = 0;
  int reused = 0;
};

// Besides a generated program, it has a function that uses an alias and calls
// that of another part.
std::string Part(int index, int count, std::mt19937& random) {
  const auto below = [&](int limit) { return random() % limit; };
  return absl::StrCat(absl::StrReplaceAll(GenerateProgram(random()),
                                          {{"@", absl::StrCat("@p", index)}}),
                      std::string(below(3), '\n'), "func.func @link", index,
                      "(%i: index) -> index {\n",
                      "  %a = affine.apply affine_map<(d0) -> (d0 * ",
                      2 + below(5), ")>(%i)\n", "  %b = func.call @link",
                      below(count),
                      "(%a) : (index) -> index\n  return %b : index\n}\n");
}

TEST_F(GroupsTest, EditsOfGeneratedModulesGiveTheSerialAnswer) {
  constexpr int kModules = 16;
  constexpr int kEdits = 4;
  constexpr int kParts = 8;
  int in_groups = 0;
  for (uint32_t seed = 0; seed < kModules && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<std::string> parts(kParts);
    for (int i = 0; i < kParts; ++i) parts[i] = Part(i, kParts, random);
    for (int edit = 0; edit < kEdits; ++edit) {
      const int index = static_cast<int>(random() % kParts);
      parts[index] = Part(index, kParts, random);
      std::string text = absl::StrJoin(parts, "");
      if (seed % 2 == 1)
        text = absl::StrCat("\nmodule @m {\n", text, "} loc(\"m.py\":1:2)\n");
      if (seed % 5 == 1)
        absl::StrReplaceAll({{"\n", "\r\n"}, {"  ", "\t"}}, &text);
      v1::CanonicalizeRequest request = RequestFor(
          text, seed % 4 == 2 ? "builtin.module(func.func(cse,sccp,cse))" : "");
      if (seed % 4 != 2) {
        for (const char* pattern : kAddressDependentPatterns)
          request.mutable_config()->add_disable_patterns(pattern);
      }
      request.mutable_trace_options()->set_enabled(seed % 7 != 3);
      request.mutable_trace_options()->set_include_steps(seed % 3 == 0);
      in_groups += static_cast<int>(
          ExpectSerialAnswer(request, /*group_bytes=*/size_t{seed % 3} * 2000));
    }
  }
  EXPECT_GT(in_groups, kModules * kEdits * 3 / 4);
  EXPECT_GT(reused, executed);
}

std::string Function(const std::string& name, const std::string& body = "") {
  return absl::StrCat("func.func @", name, "(%x: index) -> index {\n", body,
                      "  %zero = arith.constant 0 : index\n  %sum = arith.addi "
                      "%x, %zero : index\n  return %sum : index\n}\n");
}

std::string Around(const std::string& text) {
  return Function("first") + Function("second") + text + Function("third") +
         Function("last");
}

std::string Using(const std::string& name, const std::string& attribute) {
  return Function(
      name, absl::StrCat("  \"x.use\"() {a = ", attribute, "} : () -> ()\n"));
}

TEST_F(GroupsTest, TakesWhatOpsShare) {
  const std::string up = "affine_map<(d0) -> (d0 + 1)>";
  const std::string down = "affine_map<(d0) -> (d0 - 1)>";
  const std::vector<std::string> texts = {
      Around(Using("a", up) +
             Using("b", "[" + down + ", \"#map\", " + up +
                            ", affine_set<(d0) : (d0 >= 0)>]") +
             Using("c", down)),
      "#up = " + up + "\n#both = [#up, 1]\n!t = i32\n" +
          Around(Using("a", "#both") + "#late = !t\n" + Using("b", "#late")) +
          "#unused = 1\n",
      Around(Function("a", "  \"x.use\"() : () -> () loc(#here)\n")) +
          "#there = loc(\"a.py\":1:2)\n#here = loc(\"n\"(#there))\n",
      "module attributes {\n  x.a = " + down + ", x.main = @a\n} {\n" +
          Around(Using("a", up)) + "}\n",
      Around("memref.global constant @g : memref<2xi8> = dense<[1, 2]>\n" +
             Function("a",
                      "  %g = memref.get_global @g : memref<2xi8>\n  "
                      "\"x.use\"(%g) : (memref<2xi8>) -> ()\n")),
      Around(
          "func.func @\"a b\"(%x: index)\n  -> index\n  attributes {x.y = "
          "\"}\"}\n{ // }\n  return %x : index\n}\n" +
          Function("b", "  %y = func.call @\"a b\"(%x) : (index) -> index\n")),
      Around("llvm.func internal @a(%x: i32) {\n  "
             "llvm.return\n}\nllvm.func @b(%x: i32) {\n  llvm.call @a(%x) "
             ": (i32) -> ()\n  llvm.return\n}\n"),
      "module {\n" + Around("module @inner {\n" + Function("first") + "}\n") +
          "}\n",
      Around("\"func.func\"() <{function_type = () -> (), sym_name = \"a\"}> "
             "({\n  \"func.return\"() : () -> ()\n}) : () -> ()\n"),
  };
  for (const std::string& text : texts) {
    for (const char* pipeline : {"", kOnFunctions})
      EXPECT_TRUE(ExpectSerialAnswer(RequestFor(text, pipeline)))
          << pipeline << "\n"
          << text;
  }
}

TEST_F(GroupsTest, TellsMapsApartThatPrintAlike) {
  const std::string left = "affine_map<(d0, d1, d2) -> ((d0 + d1) + d2)>";
  const std::string right = "affine_map<(d0, d1, d2) -> (d0 + (d1 + d2))>";
  EXPECT_TRUE(ExpectSerialAnswer(RequestFor(
      Around(Using("a", left) + Using("b", right) + Using("c", left)))));
  EXPECT_FALSE(ExpectSerialAnswer(
      RequestFor(Around(Using("a", "[" + left + ", " + right + "]")))));
}

TEST_F(GroupsTest, LeavesTheRestToTheWholeModule) {
  for (const std::string& text : {
           Around(Function("first")),
           Around("module @a {\n" + Function("a") + "}\n"),
           "// A comment\rfunc.func private @a()\n" + Around(""),
           "#a = 1\n" + Around("#a = 2\n"),
           Around(Using("a", "#late")) + "#late = 1\n",
           Around("") + "#unused = oops\n",
           Around(Function("a", "  func.call @last() : () -> ()\n")),
           Around(Using("a", "distinct[0]<1>") + Using("b", "distinct[0]<1>")),
           Around(Using("a", "dense_resource<w> : tensor<1xi8>")),
           Around(Using("a", "[affine_map<(d0) -> (d0)>, #x.y<#map>]")),
           Around(Using("a", "!llvm.struct<\"s\", (i8)>") +
                  Using("b", "!llvm.struct<\"s\", (i16)>")),
           Around("%c = arith.constant 1 : i8\n"),
           Around("\"x.op\"() : () -> ()\n"),
           Around("func.func private @a() func.func private @b()\n"),
           Around("} oops {\n"),
           "#unused = #llvm.linkage<internal>\n" + Around(""),
           "module {\n" + Around("") + "}\n" + Function("after"),
           "module {\n" + Around("#inside = 1\n") + "}\n",
       }) {
    EXPECT_FALSE(ExpectSerialAnswer(RequestFor(text))) << text;
  }
}

TEST_F(GroupsTest, LeavesAPassThatReadsLinesOrAddsSymbolsToTheWholeModule) {
  const std::string text = Around(
      "func.func @a(%m: memref<?xi8>, %i: index, %c: i1) {\n  cf.assert %c, "
      "\"a\"\n  memref.load %m[%i] : memref<?xi8>\n  return\n}\n");
  EXPECT_TRUE(ExpectSerialAnswer(
      RequestFor(text, "builtin.module(func.func(convert-arith-to-llvm))")));
  for (const char* pass :
       {"generate-runtime-verification", "convert-to-llvm{filter-dialects=cf}"})
    EXPECT_FALSE(ExpectSerialAnswer(RequestFor(
        text, absl::StrCat("builtin.module(func.func(", pass, "))"))))
        << pass;
}

}  // namespace
}  // namespace canon
