#include "client/cli/commands/named_files.h"

#include <filesystem>
#include <string>

#include "gtest/gtest.h"

namespace canon::cli {
namespace {

TEST(NamedFilesTest, WritesOnlyWhatAFlagNames) {
  const std::string folder = testing::TempDir();
  v1::CanonicalizeRequest request;
  request.add_flags("--mlir-print-ir-tree-dir=" + folder + "tree");
  request.add_flags("--log-actions-to=" + folder + "log");
  request.add_flags("--remarks-filter=" + folder + "filter");
  const std::pair<const char*, bool> cases[] = {
      {"tree/a/b.mlir", true},   {"log", true},      {"filter", false},
      {"log2", false},           {"tree2/a", false}, {"tree/../up", false},
      {"tree/a/../../up", false}};
  for (const auto& [name, is_named] : cases) {
    v1::CanonicalizeResponse response;
    response.add_files()->set_path(folder + name);
    EXPECT_EQ(WriteNamedFiles(request, response).ok(), is_named) << name;
    EXPECT_EQ(std::filesystem::exists(folder + name), is_named) << name;
  }
}

}  // namespace
}  // namespace canon::cli
