#include "server/store/sqlite_store.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/store/sqlite.h"
#include "server/testing/stored_runs.h"

namespace {
std::atomic<int64_t> file_system_type = EXT4_SUPER_MAGIC;
}  // namespace

// Takes the place of the C library's, since a test cannot mount NFS.
extern "C" int statfs(const char*, struct statfs* result) noexcept {
  *result = {};
  result->f_type = file_system_type;
  return 0;
}

namespace canon {
namespace {

namespace fs = std::filesystem;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;

// The limit that docs/storage.md states, with room for one run.
constexpr uintmax_t kMaxWalBytes = 17 << 20;

class SqliteStoreTest : public testing::Test {
 protected:
  void TearDown() override { file_system_type = EXT4_SUPER_MAGIC; }

  void Reopen(int64_t max_bytes = 1 << 30) {
    store.reset();
    store = OpenSqliteStore(folder, max_bytes);
  }

  std::string FileBytes() const {
    std::ostringstream bytes;
    bytes << std::ifstream(file).rdbuf();
    return bytes.str();
  }

  // Closes the store and runs `sql` on its file.
  void Tamper(const std::string& sql) {
    store.reset();
    const auto database = Sqlite::Open(file).value();
    database->AllowCheckpointOnClose(true);
    ASSERT_TRUE(database->Run(sql).ok());
  }

  // Returns another program's connection, which has run `statements`.
  std::unique_ptr<Sqlite> Connect(
      const std::vector<std::string>& statements) const {
    std::unique_ptr<Sqlite> database = Sqlite::Open(file).value();
    EXPECT_TRUE(database->Run("PRAGMA busy_timeout = 60000").ok());
    for (const std::string& statement : statements) {
      EXPECT_EQ(Message(database->Run(statement)), "");
    }
    return database;
  }

  // Stores `count` runs of 100 kB, and returns the WAL's largest size.
  uintmax_t PutMany(int count) {
    NewRun run = Pack(MakeLargeRun("", 100'000));
    uintmax_t largest = 0;
    for (int i = 0; i < count; ++i) {
      run.packed.mutable_info()->set_run_id(absl::StrCat(next_id++));
      EXPECT_EQ(Message(store->Put(run)), "");
      largest = std::max(largest, fs::file_size(wal));
    }
    return largest;
  }

  void ExpectRefusedAndUntouched(const std::string& complaint) {
    const std::string before = FileBytes();
    Reopen();
    EXPECT_THAT(Message(Get(*store, "old").status()), HasSubstr(complaint));
    EXPECT_THAT(Message(Put(*store, MakeRun("new"))), HasSubstr(complaint));
    EXPECT_THAT(store->Describe(), HasSubstr(complaint));
    store.reset();
    EXPECT_TRUE(FileBytes() == before);
  }

  const fs::path folder = MakeScratchFolder();
  const fs::path file = folder / "runs.sqlite";
  const fs::path wal = folder / "runs.sqlite-wal";
  int next_id = 0;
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

TEST_F(SqliteStoreTest, BoundsTheWalUnderSteadyWrites) {
  EXPECT_LT(PutMany(600), kMaxWalBytes);
}

TEST_F(SqliteStoreTest, BoundsTheWalWhileShortReadsOverlap) {
  PutMany(1);
  const std::vector<std::string> read = {"BEGIN", "SELECT count(*) FROM runs"};
  const std::jthread readers([&](const std::stop_token& stop) {
    // Each read begins before the one before it ends.
    for (auto reader = Connect(read); !stop.stop_requested();) {
      reader = Connect(read);
    }
  });
  EXPECT_LT(PutMany(600), kMaxWalBytes);
}

TEST_F(SqliteStoreTest, ShrinksTheWalAfterALargeRunWithoutAnotherWrite) {
  ASSERT_TRUE(Put(*store, MakeLargeRun("large", 2 * kMaxWalBytes)).ok());
  EXPECT_TRUE(Eventually([&] { return fs::file_size(wal) < kMaxWalBytes; }));
}

TEST_F(SqliteStoreTest, StoresDuringALongReadAndShrinksTheWalAfterIt) {
  PutMany(1);
  auto reader = Connect({"BEGIN", "SELECT count(*) FROM runs"});
  EXPECT_GT(PutMany(200), kMaxWalBytes);
  reader.reset();
  EXPECT_TRUE(Eventually([&] { return PutMany(1) < kMaxWalBytes; }));
  EXPECT_LT(PutMany(300), kMaxWalBytes);
}

TEST_F(SqliteStoreTest, WaitsOnlyOnceForAnotherProgramsWriteLock) {
  ASSERT_TRUE(Put(*store, MakeRun("before")).ok());
  auto other = Connect({"BEGIN IMMEDIATE"});
  std::vector<std::string> messages(4);
  std::vector<std::jthread> writers;
  writers.reserve(messages.size());
  for (std::string& message : messages) {
    writers.emplace_back([&] { message = Message(Put(*store, MakeRun("a"))); });
  }
  writers.clear();
  EXPECT_THAT(messages, Contains(EndsWith("database is locked")).Times(1));
  EXPECT_THAT(messages, Contains(EndsWith("is still locked")).Times(3));

  other.reset();
  ASSERT_TRUE(Put(*store, MakeRun("after")).ok());
  EXPECT_THAT(Ids(*store), ElementsAre("after", "before"));
  other = Connect({"BEGIN IMMEDIATE"});
  EXPECT_THAT(Message(Put(*store, MakeRun("b"))),
              EndsWith("database is locked"));
}

TEST_F(SqliteStoreTest, OpensAndReadsWithoutTheWriteLock) {
  NewRun run = Pack(MakeRun("a"));
  run.cache_key = "key";
  run.cache_entry = "entry";
  ASSERT_TRUE(store->Put(run).ok());
  const auto other = Connect({"BEGIN IMMEDIATE"});
  Reopen();
  EXPECT_EQ(store->Describe(), file.string());
  EXPECT_TRUE(store->FindAnswer("key"));
  EXPECT_TRUE(Get(*store, "a").ok());
}

TEST_F(SqliteStoreTest, UsesARollbackJournalOnANetworkFileSystem) {
  ASSERT_TRUE(Put(*store, MakeRun("local")).ok());
  // A connection that stays open keeps the run in the WAL, as a kill would.
  auto other = Connect({"SELECT count(*) FROM runs"});
  store.reset();
  other.reset();
  ASSERT_GT(fs::file_size(wal), 0);

  file_system_type = NFS_SUPER_MAGIC;
  Reopen();
  ASSERT_EQ(Message(Put(*store, MakeRun("remote"))), "");
  EXPECT_THAT(Ids(*store), ElementsAre("remote", "local"));
  EXPECT_FALSE(fs::exists(wal));
  EXPECT_FALSE(fs::exists(folder / "runs.sqlite-shm"));

  file_system_type = EXT4_SUPER_MAGIC;
  Reopen();
  EXPECT_THAT(Ids(*store), ElementsAre("remote", "local"));
  EXPECT_TRUE(fs::exists(wal));
}

TEST_F(SqliteStoreTest, StartsAnewIfItsFilesAreDeleted) {
  for (const fs::path& doomed : {file, folder}) {
    ASSERT_TRUE(Put(*store, MakeRun("before")).ok());
    ASSERT_TRUE(Get(*store, "before").ok());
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
  EXPECT_TRUE(absl::IsDataLoss(Get(*store, "a").status()));
}

}  // namespace
}  // namespace canon
