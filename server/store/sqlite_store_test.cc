#include "server/store/sqlite_store.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "server/store/packer.h"
#include "server/store/sqlite.h"

namespace canon {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

// A run with one step for each of `patterns`.
record::Run MakeRun(const std::string& id, const std::string& info = "",
                    const std::vector<std::string>& patterns = {}) {
  record::Run run;
  *run.mutable_info() = Parse<v1::RunInfo>(info);
  run.mutable_info()->set_run_id(id);
  for (const std::string& pattern : patterns) {
    record::Step& step = *run.add_steps();
    step.set_kind(v1::STEP_KIND_PATTERN);
    step.set_pattern_name(run.strings_size());
    run.add_strings(pattern);
  }
  return run;
}

// A run that compression cannot make smaller than `bytes`.
record::Run MakeLargeRun(const std::string& id, size_t bytes) {
  record::Run run = MakeRun(id);
  std::mt19937 random(bytes);
  while (run.output_text().size() < bytes) {
    run.mutable_output_text()->push_back(static_cast<char>(random()));
  }
  return run;
}

absl::Status Put(Store& store, const record::Run& run) {
  Packer packer;
  packer.run() = run;
  return store.Put(packer.Finish().value());
}

std::string Message(const absl::Status& status) {
  return std::string(status.message());
}

class SqliteStoreTest : public testing::Test {
 protected:
  static fs::path MakeFolder() {
    std::string pattern = testing::TempDir() + "storeXXXXXX";
    return mkdtemp(pattern.data());
  }

  void Reopen(int64_t max_bytes = 1 << 30) {
    store.reset();
    store = OpenSqliteStore(folder, max_bytes);
  }

  std::vector<std::string> Ids(const std::string& filter = "") {
    std::vector<std::string> ids;
    const auto runs = store->List(Parse<v1::RunFilter>(filter), 0, 10000);
    for (const Store::Listed& run : runs.value())
      ids.push_back(run.info.run_id());
    return ids;
  }

  std::string FileBytes() const {
    std::ostringstream bytes;
    bytes << std::ifstream(file).rdbuf();
    return bytes.str();
  }

  // Runs `sql` on the closed store.
  void Tamper(const std::string& sql) {
    store.reset();
    const auto database = Sqlite::Open(file).value();
    database->AllowCheckpointOnClose(true);
    ASSERT_TRUE(database->Run(sql).ok());
  }

  void ExpectRefusedAndUntouched(const std::string& complaint) {
    const std::string before = FileBytes();
    Reopen();
    EXPECT_THAT(Message(store->Get("old").status()), HasSubstr(complaint));
    EXPECT_THAT(Message(Put(*store, MakeRun("new"))), HasSubstr(complaint));
    EXPECT_THAT(store->Describe(), HasSubstr(complaint));
    store.reset();
    EXPECT_TRUE(FileBytes() == before);
  }

  const fs::path folder = MakeFolder();
  const fs::path file = folder / "runs.sqlite";
  std::unique_ptr<Store> store = OpenSqliteStore(folder, 1 << 30);
};

TEST_F(SqliteStoreTest, GivesBackWhatWasPutAfterReopening) {
  EXPECT_TRUE(absl::IsNotFound(store->Get(kLastRun).status()));
  const record::Run run = MakeRun("a", "input_name: 'a.mlir'", {"P"});
  ASSERT_TRUE(Put(*store, run).ok());
  ASSERT_TRUE(Put(*store, MakeRun("b")).ok());
  Reopen();
  EXPECT_EQ(store->Get("a")->DebugString(), run.DebugString());
  EXPECT_EQ(store->Get(kLastRun)->info().run_id(), "b");
  EXPECT_TRUE(absl::IsNotFound(store->Get("c").status()));
}

TEST_F(SqliteStoreTest, FiltersRunsAndTakesTextAsText) {
  ASSERT_TRUE(
      Put(*store,
          MakeRun(
              "a",
              R"(input_name: "src/a.mlir" time {seconds: 10} outcome: OUTCOME_OK
      labels {key: "build" value: "1"} labels {key: "it's" value: "%"})",
              {"P@x", "P@x", "Q"}))
          .ok());
  ASSERT_TRUE(
      Put(*store,
          MakeRun(
              "b",
              R"(input_name: "data.mlir" time {seconds: 20} outcome: OUTCOME_PARSE_FAILED
      labels {key: "build" value: "1"})",
              {"PQ", "Q"}))
          .ok());

  EXPECT_THAT(Ids(), ElementsAre("b", "a"));
  EXPECT_THAT(Ids("labels {key: 'build' value: '1'}"), ElementsAre("b", "a"));
  EXPECT_THAT(
      Ids(R"(labels {key: "build" value: "1"} labels {key: "it's" value: "%"})"),
      ElementsAre("a"));
  EXPECT_THAT(Ids("file: 'a.mlir'"), ElementsAre("a"));
  EXPECT_THAT(Ids("file: 'src/a.mlir'"), ElementsAre("a"));
  EXPECT_THAT(Ids("file: '%.mlir'"), IsEmpty());
  EXPECT_THAT(Ids("since {seconds: 20}"), ElementsAre("b"));
  EXPECT_THAT(Ids("until {seconds: 20}"), ElementsAre("a"));
  EXPECT_THAT(Ids("outcome: OUTCOME_OK"), ElementsAre("a"));
  EXPECT_THAT(Ids("pattern: 'P'"), ElementsAre("a"));
  EXPECT_THAT(Ids("pattern: 'P@x'"), ElementsAre("a"));

  const auto counts = store->CountPatterns({}).value();
  ASSERT_EQ(counts.size(), 3);
  EXPECT_EQ(counts[0].ShortDebugString(), R"(pattern: "P@x" steps: 2 runs: 1)");
  EXPECT_EQ(counts[1].ShortDebugString(), R"(pattern: "Q" steps: 2 runs: 2)");
  EXPECT_EQ(store->CountPatterns(Parse<v1::RunFilter>("pattern: 'PQ'"))->size(),
            2);
}

TEST_F(SqliteStoreTest, EvictsTheOldestAndStaysNearItsLimit) {
  constexpr int64_t kLimit = 500'000;
  Reopen(kLimit);
  for (int i = 0; i < 100; ++i) {
    ASSERT_TRUE(Put(*store, MakeLargeRun(absl::StrCat(i), 20'000)).ok());
  }
  const std::vector<std::string> ids = Ids();
  EXPECT_GT(ids.size(), 15);
  EXPECT_EQ(ids.front(), "99");
  EXPECT_EQ(ids.back(), absl::StrCat(100 - ids.size()));

  EXPECT_THAT(Message(Put(*store, MakeLargeRun("huge", kLimit + 1))),
              HasSubstr("--max-store-bytes"));
  EXPECT_EQ(Ids(), ids);
  store.reset();
  EXPECT_LT(fs::file_size(file), kLimit * 11 / 10);
}

TEST_F(SqliteStoreTest, KeepsItsLogShortUnderSteadyWrites) {
  for (int i = 0; i < 600; ++i) {
    ASSERT_TRUE(Put(*store, MakeLargeRun(absl::StrCat(i), 100'000)).ok());
    ASSERT_LT(fs::file_size(file.string() + "-wal"), 20 << 20);
  }
}

TEST_F(SqliteStoreTest, TakesRunsFromTwoServersAtOnce) {
  const std::unique_ptr<Store> other = OpenSqliteStore(folder, 1 << 30);
  ASSERT_TRUE(Put(*store, MakeRun("first")).ok());
  {
    std::vector<std::jthread> writers;
    writers.reserve(4);
    for (int writer = 0; writer < 4; ++writer) {
      writers.emplace_back([&, writer] {
        Store& chosen = writer % 2 == 0 ? *store : *other;
        for (int i = 0; i < 50; ++i) {
          const std::string id = absl::StrCat(writer, "-", i);
          EXPECT_EQ(Message(Put(chosen, MakeRun(id))), "");
          EXPECT_TRUE(chosen.Get(id).ok());
        }
      });
    }
  }
  EXPECT_EQ(Ids().size(), 201);
}

TEST_F(SqliteStoreTest, StartsAnewIfItsFilesAreDeleted) {
  for (const fs::path& doomed : {file, folder}) {
    ASSERT_TRUE(Put(*store, MakeRun("before")).ok());
    ASSERT_TRUE(store->Get("before").ok());
    fs::remove_all(doomed);
    ASSERT_EQ(Message(Put(*store, MakeRun("after"))), "");
    EXPECT_THAT(Ids(), ElementsAre("after"));
    Reopen();
    EXPECT_THAT(Ids(), ElementsAre("after"));
  }
}

TEST_F(SqliteStoreTest, LeavesANewerFormatAlone) {
  ASSERT_TRUE(Put(*store, MakeRun("old")).ok());
  Tamper("PRAGMA user_version = 99");
  ExpectRefusedAndUntouched("format 99, from a newer canond");
}

TEST_F(SqliteStoreTest, LeavesAnotherProgramsDatabaseAlone) {
  Tamper("CREATE TABLE recipes (name)");
  ExpectRefusedAndUntouched("another program's database");
}

TEST_F(SqliteStoreTest, LeavesGarbageAloneAndRecoversOnceItIsMoved) {
  std::ofstream(file) << std::string(5000, 'x');
  ExpectRefusedAndUntouched("damaged");
  Reopen();
  EXPECT_FALSE(Put(*store, MakeRun("a")).ok());
  fs::remove(file);
  EXPECT_TRUE(Put(*store, MakeRun("a")).ok());
}

TEST_F(SqliteStoreTest, StopsWritingToATruncatedOrOverwrittenFile) {
  ASSERT_TRUE(Put(*store, MakeLargeRun("old", 100'000)).ok());
  store.reset();
  const std::string whole = FileBytes();
  for (const std::string& damaged :
       {whole.substr(0, whole.size() / 2),
        whole.substr(0, 4096) + std::string(whole.size() - 4096, 'x')}) {
    std::ofstream(file) << damaged;
    ExpectRefusedAndUntouched("damaged");
  }
}

TEST_F(SqliteStoreTest, NoticesAFlippedBitInARun) {
  const record::Run run = MakeLargeRun("a", 1000);
  ASSERT_TRUE(Put(*store, run).ok());
  store.reset();
  std::string bytes = FileBytes();
  bytes.at(bytes.find(run.output_text().substr(500, 20))) ^= 1;
  std::ofstream(file) << bytes;
  Reopen();
  EXPECT_TRUE(absl::IsDataLoss(store->Get("a").status()));
}

}  // namespace
}  // namespace canon
