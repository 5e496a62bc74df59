#include "server/store/sqlite_store.h"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/store/sqlite.h"
#include "server/testing/stored_runs.h"

namespace canon {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SqliteStoreTest : public testing::Test {
 protected:
  void Reopen(int64_t max_bytes = 1 << 30) {
    store.reset();
    store = OpenSqliteStore(folder, max_bytes);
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

  const fs::path folder = MakeScratchFolder();
  const fs::path file = folder / "runs.sqlite";
  std::unique_ptr<Store> store = OpenSqliteStore(folder, 1 << 30);
};

TEST_F(SqliteStoreTest, KeepsItsFileNearTheLimit) {
  constexpr int64_t kLimit = 500'000;
  Reopen(kLimit);
  for (int i = 0; i < 100; ++i) {
    ASSERT_TRUE(Put(*store, MakeLargeRun(absl::StrCat(i), 20'000)).ok());
  }
  store.reset();
  EXPECT_LT(fs::file_size(file), kLimit * 11 / 10);
}

TEST_F(SqliteStoreTest, KeepsItsLogShortUnderSteadyWrites) {
  for (int i = 0; i < 600; ++i) {
    ASSERT_TRUE(Put(*store, MakeLargeRun(absl::StrCat(i), 100'000)).ok());
    ASSERT_LT(fs::file_size(file.string() + "-wal"), 20 << 20);
  }
}

TEST_F(SqliteStoreTest, StartsAnewIfItsFilesAreDeleted) {
  for (const fs::path& doomed : {file, folder}) {
    ASSERT_TRUE(Put(*store, MakeRun("before")).ok());
    ASSERT_TRUE(store->Get("before").ok());
    fs::remove_all(doomed);
    ASSERT_EQ(Message(Put(*store, MakeRun("after"))), "");
    EXPECT_THAT(Ids(*store), ElementsAre("after"));
    Reopen();
    EXPECT_THAT(Ids(*store), ElementsAre("after"));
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
