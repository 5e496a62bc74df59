#include "support/files.h"

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "gtest/gtest.h"

namespace canon {
namespace {

TEST(FilesTest, ThreadsWriteIntoOneFolderAtOnce) {
  constexpr int kThreads = 4;
  // Two threads read the same time only once in thousands of writes.
  constexpr int kWrites = 25'000;
  std::atomic<int> failures = 0;
  std::vector<std::jthread> threads(kThreads);
  for (int number = 0; number < kThreads; ++number) {
    threads[number] = std::jthread([&, number] {
      const std::string path = testing::TempDir() + std::to_string(number);
      for (int write = 0; write < kWrites; ++write)
        failures += WriteOutput(path, "").ok() ? 0 : 1;
    });
  }
  threads.clear();
  EXPECT_EQ(failures, 0);
}

}  // namespace
}  // namespace canon
