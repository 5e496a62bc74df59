#include "client/batch.h"

#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "client/testing/fake_server.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace canon {
namespace {

using ::absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

using Result = v1::CanonicalizeBatchResponse;

// Runs a batch over `items`, and checks that no item gets two results and that
// each output belongs to its item.
class BatchTest : public ::testing::Test {
 protected:
  BatchTest() {
    batch.streams = 1;
    batch.connect = [this](const absl::Status& lost) {
      const absl::MutexLock lock(&mutex);
      connects.push_back(lost.code());
      return Client::Connect(address);
    };
    batch.next = [this]() -> std::optional<Batch::Item> {
      const absl::MutexLock lock(&mutex);
      if (taken == items.size()) return std::nullopt;
      return items[taken++];
    };
    batch.done = [this](const Batch::Item& item, const auto& response) {
      const absl::MutexLock lock(&mutex);
      EXPECT_TRUE(answered.insert(item.id()).second) << item.id();
      if (response.ok()) {
        EXPECT_EQ(response->output(), item.request().input());
      } else {
        failed[item.id()] = response.status().code();
      }
      return absl::OkStatus();
    };
  }

  void AddItems(int count) {
    for (int i = 1; i <= count; ++i) {
      Batch::Item& item = items.emplace_back();
      item.set_id(absl::StrCat(i));
      item.mutable_request()->set_input(absl::StrCat("module ", i));
    }
  }

  void ExpectEveryItemAnswered() {
    EXPECT_EQ(RunBatch(batch), absl::OkStatus());
    EXPECT_EQ(answered.size(), items.size());
  }

  absl::Mutex mutex;
  Batch batch;
  std::vector<Batch::Item> items;
  size_t taken = 0;
  std::vector<StatusCode> connects;
  std::set<std::string> answered;
  std::map<std::string, StatusCode> failed;
  FakeServer server;
  std::string address = server.address();
};

TEST_F(BatchTest, AnEmptyBatchMakesNoConnection) {
  ExpectEveryItemAnswered();
  EXPECT_THAT(connects, IsEmpty());
}

TEST_F(BatchTest, AStreamEndsAfter256Items) {
  AddItems(513);
  ExpectEveryItemAnswered();
  EXPECT_EQ(server.streams, 3);
  EXPECT_THAT(connects, ElementsAre(StatusCode::kOk));
}

TEST_F(BatchTest, TakesAnswersInAnyOrderAndReadsOnlyAWindowAhead) {
  AddItems(12);
  batch.window_items = 3;
  server.on_stream = [this](FakeServer::Stream& stream) {
    std::vector<Batch::Item> window(3);
    for (size_t sent = 3; stream.Read(&window[2]) && stream.Read(&window[1]) &&
                          stream.Read(&window[0]);
         sent += 3) {
      {
        const absl::MutexLock lock(&mutex);
        EXPECT_LE(taken, sent + 1);  // One more item waits for room.
      }
      for (const Batch::Item& item : window) {
        Result result;
        result.set_id(item.id());
        result.mutable_response()->set_output(item.request().input());
        stream.Write(result);
      }
    }
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
}

TEST_F(BatchTest, AnItemLargerThanTheWindowStillGoes) {
  AddItems(3);
  batch.window_bytes = 1;
  ExpectEveryItemAnswered();
}

TEST_F(BatchTest, ResendsWhatABrokenStreamLeftUnanswered) {
  AddItems(20);
  server.on_item = [](Result&, int item) {
    return item == 5 ? grpc::Status(grpc::UNAVAILABLE, "going away")
                     : grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_THAT(failed, IsEmpty());
  EXPECT_THAT(connects, ElementsAre(StatusCode::kOk, StatusCode::kUnavailable));
}

TEST_F(BatchTest, ResendsAnItemThatAStreamDroppedWithoutAnError) {
  AddItems(3);
  server.on_item = [](Result& result, int item) {
    if (item == 2) result.set_id("unknown");
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_EQ(server.items, 4);
}

TEST_F(BatchTest, ResendsAnItemThatMetAnOverloadOnTheSameConnection) {
  AddItems(10);
  server.on_item = [](Result& result, int item) {
    if (item == 2) {
      result.mutable_error()->set_code(grpc::RESOURCE_EXHAUSTED);
      result.mutable_error()->set_retryable(true);
    }
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_THAT(failed, IsEmpty());
  EXPECT_EQ(server.items, 11);
  EXPECT_THAT(connects, ElementsAre(StatusCode::kOk));
}

TEST_F(BatchTest, AnItemWhoseErrorIsUnavailableFailsAlone) {
  AddItems(10);
  server.on_item = [](Result& result, int) {
    if (result.id() == "2") result.mutable_error()->set_code(grpc::UNAVAILABLE);
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_THAT(failed, ElementsAre(Pair("2", StatusCode::kUnavailable)));
  EXPECT_EQ(server.items, 10);
  EXPECT_EQ(server.streams, 1);
}

TEST_F(BatchTest, AnItemThatWouldBreakTheStreamFailsAloneAndUnsent) {
  AddItems(5);
  server.max_input_bytes = 1 << 20;
  items[0].mutable_request()->mutable_input()->resize(2 << 20);
  items[1].mutable_request()->set_input_name("caf\xE9");
  items[2].set_id("\xE9");
  ExpectEveryItemAnswered();
  EXPECT_THAT(failed, ElementsAre(Pair("1", StatusCode::kResourceExhausted),
                                  Pair("2", StatusCode::kInvalidArgument),
                                  Pair("\xE9", StatusCode::kInvalidArgument)));
  EXPECT_EQ(server.items, 2);
}

TEST_F(BatchTest, AnyOtherErrorOfAStreamEndsTheBatch) {
  AddItems(3);
  server.on_item = [](Result&, int) {
    return grpc::Status(grpc::UNAUTHENTICATED, "no");
  };
  EXPECT_EQ(RunBatch(batch).code(), StatusCode::kUnauthenticated);
  EXPECT_EQ(server.streams, 1);
}

TEST_F(BatchTest, AnErrorFromTheCallerEndsTheBatch) {
  AddItems(1000);
  batch.done = [](const auto&, const auto&) {
    return absl::DataLossError("disk");
  };
  EXPECT_EQ(RunBatch(batch), absl::DataLossError("disk"));
  EXPECT_LT(taken, items.size());
}

TEST_F(BatchTest, GivesUpOnAServerThatNeverAnswered) {
  AddItems(1);
  batch.patience = absl::InfiniteDuration();
  server.Kill();
  EXPECT_THAT(RunBatch(batch).message(),
              HasSubstr("no answer from the server"));
}

TEST_F(BatchTest, GivesUpOnAServerThatStoppedAnswering) {
  AddItems(3);
  batch.patience = absl::ZeroDuration();
  batch.window_items = 1;
  server.on_item = [](Result&, int item) {
    return item == 1 ? grpc::Status::OK
                     : grpc::Status(grpc::UNAVAILABLE, "going away");
  };
  EXPECT_EQ(RunBatch(batch).code(), StatusCode::kUnavailable);
  EXPECT_THAT(answered, ElementsAre("1"));
}

TEST_F(BatchTest, EachStreamGoesToAnotherReplica) {
  FakeServer other;
  address += "," + other.address();
  AddItems(20);
  batch.streams = 2;
  batch.window_items = 1;
  // Neither replica answers before both have a stream.
  server.on_item = other.on_item = [&](Result&, int) {
    while (server.items == 0 || other.items == 0) std::this_thread::yield();
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_EQ(server.streams, 1);
  EXPECT_EQ(other.streams, 1);
}

TEST_F(BatchTest, ABrokenStreamMovesToTheNextReplica) {
  FakeServer other;
  address += "," + other.address();
  AddItems(20);
  // Whichever replica is tried first breaks its stream.
  server.on_item = other.on_item = [&](Result&, int) {
    return server.items + other.items == 3
               ? grpc::Status(grpc::UNAVAILABLE, "going away")
               : grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_EQ(server.streams, 1);
  EXPECT_EQ(other.streams, 1);
}

}  // namespace
}  // namespace canon
