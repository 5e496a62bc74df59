// Tests the contract of store.h against both SQLite and PostgreSQL.

#include "server/store/store.h"

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/trace/compression.h"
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
  EXPECT_TRUE(absl::IsNotFound(Get(*store, kLastRun).status()));
  const record::Run run = MakeRun("a", "input_name: 'a.mlir'", {"P"});
  ASSERT_TRUE(Put(*store, run).ok());
  ASSERT_TRUE(Put(*store, MakeRun("b")).ok());
  Reopen();
  EXPECT_EQ(Get(*store, "a")->DebugString(), run.DebugString());
  EXPECT_EQ(Get(*store, kLastRun)->info().run_id(), "b");
  EXPECT_TRUE(absl::IsNotFound(Get(*store, "c").status()));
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
}

TEST_P(StoreTest, FindsARunByTheFirstDigitsOfItsId) {
  for (const char* id : {"abcd01", "abcd02", "abce00", "abcd"})
    ASSERT_TRUE(Put(*store, MakeRun(id)).ok());
  EXPECT_EQ(store->Find("abce")->run_id(), "abce00");
  EXPECT_EQ(store->Find("abcd02")->run_id(), "abcd02");
  EXPECT_EQ(store->Find("abcd")->run_id(), "abcd");
  EXPECT_THAT(Message(store->Find("abcd0").status()),
              HasSubstr("such as abcd01 and abcd02"));
  EXPECT_THAT(Message(store->Find("abc").status()), HasSubstr("at least 4"));
  for (const char* id : {"abcf", "abc%", "abce000", ""})
    EXPECT_TRUE(absl::IsNotFound(store->Find(id).status())) << id;
}

TEST_P(StoreTest, MakesUpAUsageForARunWithout) {
  ASSERT_TRUE(Put(*store, MakeRun("older", "", {"P", "P"})).ok());
  NewRun newer = Pack(MakeRun("newer", "", {"Q"}));
  const auto usage = Parse<record::Usage>("patterns {name: 'Q' op: 'a.b'}");
  newer.packed.set_usage(Compress(usage).value());
  ASSERT_TRUE(store->Put(newer).ok());

  const auto runs =
      store->List({}, /*sequence=*/0, /*limit=*/5, Store::Detail::kUsage)
          .value();
  ASSERT_EQ(runs.size(), 2);
  EXPECT_TRUE(runs[0].has_whole_usage);
  EXPECT_EQ(runs[0].usage.DebugString(), usage.DebugString());
  EXPECT_FALSE(runs[1].has_whole_usage);
  EXPECT_EQ(runs[1].usage.ShortDebugString(),
            R"(patterns { name: "P" steps: 2 })");
}

TEST_P(StoreTest, KeepsAnIndexForAsLongAsItsRun) {
  constexpr int64_t kLimit = 2'000'000;
  Reopen(kLimit);
  ASSERT_TRUE(Put(*store, MakeRun("a")).ok());
  ASSERT_TRUE(Put(*store, MakeRun("b")).ok());
  std::vector<std::string> pages;
  pages.reserve(600);
  for (int i = 0; i < 600; ++i) pages.push_back(absl::StrCat("page ", i));
  ASSERT_EQ(Message(store->PutPages("a", pages)), "");
  ASSERT_EQ(Message(Open()->PutPages("a", pages)), "");
  for (const int number : {0, 88, 344, 599})
    EXPECT_EQ(store->GetPage("a", number).value_or(""), pages[number]);
  EXPECT_TRUE(absl::IsNotFound(store->GetPage("b", 0).status()));
  EXPECT_THAT(Message(store->PutPages("b", {std::string(kLimit / 2, 'x')})),
              HasSubstr("--max-store-bytes"));

  for (int i = 0; i < 30; ++i)
    ASSERT_TRUE(Put(*store, MakeLargeRun(absl::StrCat(i), 100'000)).ok());
  EXPECT_TRUE(Eventually(
      [&] { return absl::IsNotFound(store->GetPage("a", 0).status()); }));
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
          EXPECT_TRUE(Get(chosen, id).ok());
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
  EXPECT_TRUE(absl::IsNotFound(Get(*store, "a' OR ''='").status()));
}

TEST_P(StoreTest, ListsInPages) {
  for (const char* id : {"a", "b", "c"})
    ASSERT_TRUE(Put(*store, MakeRun(id)).ok());
  const auto first =
      store->List({}, /*sequence=*/0, /*limit=*/2, Store::Detail::kInfo)
          .value();
  ASSERT_EQ(first.size(), 2);
  const auto second =
      store->List({}, first[1].sequence, /*limit=*/5, Store::Detail::kInfo)
          .value();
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
  EXPECT_TRUE(Get(*store, "a")->output_text() == run.output_text());
}

}  // namespace

}  // namespace canon
