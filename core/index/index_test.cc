// Tests that an index gives back what its record holds.

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "core/index/indexed_run.h"
#include "core/index/indexer.h"
#include "core/testing/recorded_runs.h"
#include "core/trace/compression.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

record::Run RunWithOutput(const std::string& text) {
  record::Run run;
  run.mutable_info()->set_run_id("id");
  run.set_output_text(text);
  return run;
}

TEST(IndexTest, GivesAnyLinesOfATextWhateverPagesTheyLieOn) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::string text = "\xEF\xBB\xBF";
  std::vector<std::string> lines;
  for (int line = 0; line < 3000; ++line) {
    const size_t size = line % 500 == 7 ? 200'000 : random() % 90;
    lines.emplace_back(size, static_cast<char>('a' + line % 26));
    text += lines.back() + (line % 3 == 0 ? "\r\n" : "\n");
  }
  lines.emplace_back();
  const IndexedRun run = Indexed(RunWithOutput(text));

  for (std::string& line : lines)
    line.resize(std::min<size_t>(line.size(), 60));
  EXPECT_EQ(run.ReadLines(Side::kOutput, 1, 5000, /*max_bytes=*/60), lines);
  for (size_t line = 1; line <= lines.size(); ++line) {
    ASSERT_THAT(run.ReadLines(Side::kOutput, line, 1, /*max_bytes=*/60),
                testing::ElementsAre(lines[line - 1]));
  }
  EXPECT_THAT(run.ReadLines(Side::kOutput, lines.size() + 1, 1, 60),
              testing::IsEmpty());
  std::string whole;
  run.ReadText(Side::kOutput, [&](llvm::StringRef piece) { whole += piece; });
  EXPECT_TRUE(whole == text);
}

TEST(IndexTest, ATableAnswersLikeAMapEvenWhereAKeyFillsPages) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  std::multimap<uint64_t, uint32_t> model;
  std::vector<TableEntry> entries;
  for (uint32_t value = 0; value < 40'000; ++value) {
    const uint64_t key = value % 3 == 0 ? 500 : 10 + random() % 1000 * 2;
    model.emplace(key, value);
    entries.push_back({key, value});
  }
  PageWriter pages;
  index::Root root;
  *root.mutable_places() = TableWriter::Write(pages, entries);
  const IndexedRun run(v1::RunInfo(), std::move(pages).Finish(root).value());

  for (uint64_t key = 0; key < 2100; ++key) {
    const auto [begin, end] = model.equal_range(key);
    llvm::SmallVector<uint32_t> values;
    for (auto each = begin; each != end; ++each) values.push_back(each->second);
    ASSERT_EQ(run.Find(root.places(), key), values) << key;
    const std::optional<TableEntry> last = run.FindUpTo(root.places(), key);
    ASSERT_EQ(last.has_value(), end != model.begin()) << key;
    if (last) ASSERT_EQ(+last->value, std::prev(end)->second) << key;
  }
}

TEST(IndexTest, NoticesARecordThatIsCutOffOrChanged) {
  record::Run first;
  first.add_strings("");
  first.add_steps()->set_root(7);
  record::PackedRun packed;
  const std::string blob =
      Compress(first).value() + Compress(RunWithOutput("some text")).value();
  for (size_t size = 0; size < blob.size(); ++size) {
    packed.set_blob(blob.substr(0, size));
    EXPECT_TRUE(absl::IsDataLoss(BuildIndex(packed).status())) << size;
  }
  packed.set_blob(blob);
  EXPECT_TRUE(BuildIndex(packed).ok());
  packed.mutable_blob()->at(blob.find("text")) ^= 1;
  EXPECT_TRUE(absl::IsDataLoss(BuildIndex(packed).status()));
}

TEST(IndexTest, ReadsOnlyThePagesThatItNeedsAndReportsAMissingOne) {
  record::Run run = RunWithOutput("");
  run.add_strings("");
  for (uint32_t i = 0; i < 100'000; ++i) run.add_steps()->set_iteration(i + 1);
  record::PackedRun packed;
  packed.set_blob(Compress(run).value());
  const Pages pages = BuildIndex(packed).value();
  int reads = 0;
  const IndexedRun indexed(v1::RunInfo(),
                           [&](uint32_t number) -> absl::StatusOr<std::string> {
                             if (++reads > 2)
                               return absl::NotFoundError("evicted");
                             return pages[number];
                           });
  EXPECT_EQ(indexed.step(77'777)->iteration(), 77'777);
  EXPECT_EQ(indexed.step(77'778)->iteration(), 77'778);
  EXPECT_TRUE(indexed.ok());
  EXPECT_EQ(indexed.step(5)->iteration(), 0);
  EXPECT_EQ(indexed.status().message(), "evicted");
}

TEST(IndexTest, KeepsTheOpsOfALargeStepApartFromItsNeighbors) {
  record::Run run = RunWithOutput("");
  run.add_strings("");
  for (uint32_t i = 1; i <= 3; ++i) run.add_steps()->set_iteration(i);
  run.mutable_steps(0)->add_created(1);
  run.mutable_steps(1)->mutable_erased()->Resize(5000, 1);
  const IndexedRun indexed = Indexed(run);
  EXPECT_EQ(CountOps(*indexed.step(1)), 1);
  EXPECT_EQ(CountOps(*indexed.step(2)), 5000);
  EXPECT_EQ(CountOps(*indexed.brief_step(2)), 0);
  EXPECT_EQ(indexed.brief_step(2)->iteration(), 2);
}

}  // namespace
}  // namespace canon
