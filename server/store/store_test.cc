// Tests the contract of store.h against both SQLite and PostgreSQL.

#include "server/store/store.h"

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/store/postgres_store.h"
#include "server/store/sqlite_store.h"
#include "server/testing/scratch_postgres.h"
#include "server/testing/stored_runs.h"

namespace canon {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class StoreTest : public testing::TestWithParam<std::string> {
 protected:
  static bool IsSqlite() { return GetParam() == "Sqlite"; }

  static std::string MakePlace() {
    if (IsSqlite()) return MakeScratchFolder();
    static ScratchPostgres postgres;
    return postgres.Call("create_database");
  }

  std::unique_ptr<Store> Open(int64_t max_bytes = 1 << 30) const {
    if (IsSqlite()) return OpenSqliteStore(place, max_bytes);
    return OpenPostgresStore(place, max_bytes, [](const absl::Status&) {})
        .value();
  }

  void Reopen(int64_t max_bytes = 1 << 30) {
    store.reset();
    store = Open(max_bytes);
  }

  std::vector<std::string> Ids(const std::string& filter = "") {
    return canon::Ids(*store, filter);
  }

  void PutAnswer(const record::Run& run, const std::string& key,
                 const std::string& entry) {
    NewRun packed = Pack(run);
    packed.cache_key = key;
    packed.cache_entry = entry;
    ASSERT_EQ(Message(store->Put(packed)), "");
  }

  const std::string place = MakePlace();
  std::unique_ptr<Store> store = Open();
};

INSTANTIATE_TEST_SUITE_P(, StoreTest, testing::Values("Sqlite", "Postgres"),
                         [](const auto& info) { return info.param; });

TEST_P(StoreTest, GivesBackWhatWasPutAfterReopening) {
  EXPECT_TRUE(absl::IsNotFound(store->Get(kLastRun).status()));
  const record::Run run = MakeRun("a", "input_name: 'a.mlir'", {"P"});
  ASSERT_TRUE(Put(*store, run).ok());
  ASSERT_TRUE(Put(*store, MakeRun("b")).ok());
  Reopen();
  EXPECT_EQ(store->Get("a")->DebugString(), run.DebugString());
  EXPECT_EQ(store->Get(kLastRun)->info().run_id(), "b");
  EXPECT_TRUE(absl::IsNotFound(store->Get("c").status()));
}

TEST_P(StoreTest, FiltersRunsAndTakesTextAsText) {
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

TEST_P(StoreTest, TakesRunsFromTwoServersAtOnce) {
  const std::unique_ptr<Store> other = Open();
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

TEST_P(StoreTest, KeepsAnyNameAsItIs) {
  const std::string name = R"(d\\i'r/\303\251 $1 ?.mlir)";
  ASSERT_TRUE(
      Put(*store, MakeRun("a", "input_name: \"x/" + name +
                                   R"(" labels {key: "" value: "a\0b"})"))
          .ok());
  EXPECT_THAT(Ids("file: \"" + name + "\""), ElementsAre("a"));
  EXPECT_THAT(Ids("file: \"a longer name than x/" + name + "\""), IsEmpty());
  EXPECT_THAT(Ids(R"(labels {key: "" value: "a\0b"})"), ElementsAre("a"));
  EXPECT_THAT(Ids(R"(labels {key: "" value: "a"})"), IsEmpty());
  EXPECT_TRUE(absl::IsNotFound(store->Get("a' OR ''='").status()));
}

TEST_P(StoreTest, ListsInPages) {
  for (const char* id : {"a", "b", "c"})
    ASSERT_TRUE(Put(*store, MakeRun(id)).ok());
  const auto first = store->List({}, /*sequence=*/0, /*limit=*/2).value();
  ASSERT_EQ(first.size(), 2);
  const auto second = store->List({}, first[1].sequence, /*limit=*/5).value();
  ASSERT_EQ(second.size(), 2);
  EXPECT_EQ(second[0].info.run_id() + second[1].info.run_id(), "ba");
}

TEST_P(StoreTest, KeepsTheLatestAnswerThatWasComputed) {
  const std::string key("\0\xff key", 6);
  EXPECT_FALSE(store->FindAnswer(key));
  PutAnswer(MakeRun("a"), key, "first");
  PutAnswer(MakeRun("b", "summary {cached: true}"), key, "repeated");
  EXPECT_EQ(Open()->FindAnswer(key).value_or(StoredAnswer()).entry, "first");
  const record::Run anew = MakeRun("c", "", {"P"});
  PutAnswer(anew, key, "anew");
  const StoredAnswer found = store->FindAnswer(key).value_or(StoredAnswer());
  EXPECT_EQ(found.entry, "anew");
  EXPECT_EQ(found.blob, Pack(anew).packed.blob());
}

TEST_P(StoreTest, EvictsTheOldestWithTheirAnswers) {
  constexpr int64_t kLimit = 500'000;
  Reopen(kLimit);
  for (int i = 0; i < 100; ++i) {
    PutAnswer(MakeLargeRun(absl::StrCat(i), 20'000), absl::StrCat(i), "entry");
  }
  ASSERT_TRUE(Eventually([&] { return Ids().size() < kLimit / 20'000; }));
  const std::vector<std::string> ids = Ids();
  EXPECT_GT(ids.size(), 15);
  EXPECT_EQ(ids.front(), "99");
  EXPECT_EQ(ids.back(), absl::StrCat(100 - ids.size()));
  EXPECT_FALSE(store->FindAnswer("0"));
  EXPECT_TRUE(store->FindAnswer("99"));

  EXPECT_THAT(Message(Put(*store, MakeLargeRun("huge", kLimit + 1))),
              HasSubstr("--max-store-bytes"));
  EXPECT_EQ(Ids(), ids);
}

TEST_P(StoreTest, TakesARunOfManyMegabytes) {
  const record::Run run = MakeLargeRun("a", 20 << 20);
  ASSERT_EQ(Message(Put(*store, run)), "");
  EXPECT_TRUE(store->Get("a")->output_text() == run.output_text());
}

}  // namespace

}  // namespace canon
