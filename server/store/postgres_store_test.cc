#include "server/store/postgres_store.h"

#include <atomic>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/store/postgres.h"
#include "server/testing/scratch_postgres.h"
#include "server/testing/stored_runs.h"

namespace canon {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class PostgresStoreTest : public testing::Test {
 protected:
  static ScratchPostgres& Server() {
    static ScratchPostgres server;
    return server;
  }

  std::unique_ptr<Store> Open(const std::string& url) {
    return OpenPostgresStore(url, 1 << 30,
                             [this](const absl::Status& outage) {
                               ++(outage.ok() ? returns : losses);
                             })
        .value();
  }

  void Tamper(const std::string& sql) const {
    ASSERT_EQ(Message(Postgres::Open(url).value()->Run(
                  {sql}, nullptr, {.silence = absl::Minutes(1)})),
              "");
  }

  bool StoresAgain(const std::string& id) {
    return Eventually([&] { return Put(*store, MakeRun(id)).ok(); });
  }

  std::atomic<int> losses = 0;
  std::atomic<int> returns = 0;
  const std::string url = Server().Call("create_database");
  std::unique_ptr<Store> store = Open(url);
};

TEST_F(PostgresStoreTest, NamesAnOutageAndReconnects) {
  ASSERT_TRUE(Put(*store, MakeRun("before")).ok());
  Server().Call("stop");
  const absl::Status status = Put(*store, MakeRun("lost"));
  EXPECT_TRUE(absl::IsFailedPrecondition(status));
  EXPECT_THAT(Message(status),
              HasSubstr("cannot use the store postgresql://admin@127.0.0.1:"));
  EXPECT_FALSE(store->FindAnswer("key"));
  EXPECT_TRUE(absl::IsFailedPrecondition(Get(*store, "before").status()));

  Server().Call("start");
  ASSERT_TRUE(StoresAgain("after"));
  EXPECT_THAT(Ids(*store), ElementsAre("after", "before"));
  EXPECT_EQ(losses, 1);
  EXPECT_EQ(returns, 1);
}

TEST_F(PostgresStoreTest, LosesNoRunToARestartBetweenRuns) {
  ASSERT_TRUE(Put(*store, MakeRun("before")).ok());
  Server().Call("stop");
  Server().Call("start");
  EXPECT_TRUE(StoresAgain("after"));
  EXPECT_THAT(Ids(*store), ElementsAre("after", "before"));
}

TEST_F(PostgresStoreTest, GivesUpOnASilentDatabase) {
  ASSERT_TRUE(Put(*store, MakeRun("before")).ok());
  Server().Call("freeze");
  EXPECT_FALSE(Put(*store, MakeRun("unheard")).ok());
  // The outage is known by now, so this run is not even sent.
  EXPECT_THAT(Message(Put(*store, MakeRun("unsent"))),
              AllOf(HasSubstr("cannot use"), Not(HasSubstr("may still"))));
  EXPECT_EQ(losses, 1);
  Server().Call("thaw");
  EXPECT_TRUE(StoresAgain("after"));
  EXPECT_TRUE(absl::IsNotFound(Get(*store, "unsent").status()));
}

TEST_F(PostgresStoreTest, AppliesAStatementTimeoutToOneStatementOnly) {
  const std::unique_ptr<Postgres> database = Postgres::Open(url).value();
  ASSERT_TRUE(database->ConfigureSession().ok());
  const sql::Statement show = {"SELECT current_setting('statement_timeout')"};
  std::vector<std::string> rows;
  const auto keep = [&](const sql::Row& row) {
    rows.emplace_back(row.Bytes(0));
  };
  ASSERT_TRUE(database->Run(show, keep, {.statement = absl::Minutes(7)}).ok());
  ASSERT_TRUE(database->Run(show, keep).ok());
  EXPECT_THAT(rows, ElementsAre("7min", "3s"));
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      database->Run({"SELECT pg_sleep(600)"}, nullptr,
                    {.statement = absl::Milliseconds(1)})));
}

TEST_F(PostgresStoreTest, EndsAStatementThatItHasGivenUpOn) {
  const std::unique_ptr<Postgres> database = Postgres::Open(url).value();
  ASSERT_TRUE(database->ConfigureSession().ok());
  EXPECT_TRUE(absl::IsUnknown(database->Run(
      {"SELECT pg_sleep(600)"}, nullptr,
      {.statement = absl::Hours(1), .silence = absl::Milliseconds(1)})));
  EXPECT_TRUE(Eventually([&] { return database->Disconnect(); }));
}

TEST_F(PostgresStoreTest, ReportsAnErrorInTheCommitAsARollback) {
  ASSERT_TRUE(Put(*store, MakeRun("first")).ok());
  Tamper("ALTER TABLE canon.runs ADD UNIQUE (input_name) INITIALLY DEFERRED");
  EXPECT_THAT(Message(Put(*store, MakeRun("second"))),
              AllOf(HasSubstr("duplicate key"), Not(HasSubstr("may still"))));
  EXPECT_THAT(Ids(*store), ElementsAre("first"));
}

TEST_F(PostgresStoreTest, IsCreatedOnceByReplicasThatStartTogether) {
  std::vector<std::jthread> replicas(6);
  for (int number = 0; std::jthread& replica : replicas) {
    replica = std::jthread([this, id = absl::StrCat(number++)] {
      EXPECT_EQ(Message(Put(*Open(url), MakeRun(id))), "");
    });
  }
  replicas.clear();
  EXPECT_EQ(Ids(*store).size(), 6);
}

TEST_F(PostgresStoreTest, MakesDoWithTheConnectionsItIsGranted) {
  Tamper("CREATE USER frugal PASSWORD 'open-sesame' CONNECTION LIMIT 2");
  Tamper("GRANT ALL ON DATABASE " + url.substr(url.rfind('/') + 1) +
         " TO frugal");
  store = Open(absl::StrReplaceAll(url, {{"admin", "frugal"}}));
  ASSERT_TRUE(Put(*store, MakeRun("first")).ok());
  std::vector<std::jthread> writers(6);
  for (int number = 0; std::jthread& writer : writers) {
    writer = std::jthread([this, own = number++] {
      for (int run = 0; run < 10; ++run) {
        EXPECT_EQ(Message(Put(*store, MakeRun(absl::StrCat(own, "-", run)))),
                  "");
      }
    });
  }
  writers.clear();
  EXPECT_EQ(losses, 0);
}

TEST_F(PostgresStoreTest, StartsAnewIfItsSchemaIsDropped) {
  ASSERT_TRUE(Put(*store, MakeRun("before")).ok());
  Tamper("DROP SCHEMA canon CASCADE");
  ASSERT_TRUE(StoresAgain("after"));
  EXPECT_THAT(Ids(*store), ElementsAre("after"));
}

TEST_F(PostgresStoreTest, LeavesANewerFormatAlone) {
  ASSERT_TRUE(Put(*store, MakeRun("old")).ok());
  Tamper("UPDATE canon.store_format SET format = format + 90");
  store = Open(url);
  EXPECT_THAT(Message(Put(*store, MakeRun("new"))),
              HasSubstr("from a newer canond"));
  Tamper("UPDATE canon.store_format SET format = format - 90");
  EXPECT_THAT(Ids(*Open(url)), ElementsAre("old"));
}

TEST_F(PostgresStoreTest, LeavesAnotherProgramsSchemaAlone) {
  Tamper("CREATE SCHEMA canon CREATE TABLE runs (miles int)");
  EXPECT_THAT(store->Describe(), HasSubstr("another program's"));
}

TEST_F(PostgresStoreTest, NeverShowsThePassword) {
  EXPECT_THAT(store->Describe(),
              AllOf(HasSubstr("admin@"), Not(HasSubstr("sesame"))));
  EXPECT_THAT(Open(absl::StrReplaceAll(url, {{"open-", "wrong-"}}))->Describe(),
              AllOf(HasSubstr("password authentication failed"),
                    Not(HasSubstr("sesame"))));
  for (const char* malformed :
       {"postgresql://me:open@sesame@localhost/db",
        "postgresql://me:a/sesame@localhost/db",
        "postgresql://me:%sesame@localhost", "mysql://me:sesame@localhost"}) {
    EXPECT_THAT(Message(DescribePostgresUrl(malformed).status()),
                AllOf(HasSubstr("not a URL"), Not(HasSubstr("sesame"))));
  }
}

}  // namespace

}  // namespace canon
