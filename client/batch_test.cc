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

// Runs a batch over `items_`, and checks that no item gets two results and that
// each output belongs to its item.
class BatchTest : public ::testing::Test {
 protected:
  BatchTest() {
    batch_.streams = 1;
    batch_.connect = [this](const absl::Status& lost) {
      const absl::MutexLock lock(&mutex_);
      connects_.push_back(lost.code());
      return Client::Connect(address_);
    };
    batch_.next = [this]() -> std::optional<Batch::Item> {
      const absl::MutexLock lock(&mutex_);
      if (taken_ == items_.size()) return std::nullopt;
      return items_[taken_++];
    };
    batch_.done = [this](const Batch::Item& item, const auto& response) {
      const absl::MutexLock lock(&mutex_);
      EXPECT_TRUE(answered_.insert(item.id()).second) << item.id();
      if (response.ok()) {
        EXPECT_EQ(response->output(), item.request().input());
      } else {
        failed_[item.id()] = response.status().code();
      }
      return absl::OkStatus();
    };
  }

  void AddItems(int count) {
    for (int i = 1; i <= count; ++i) {
      Batch::Item& item = items_.emplace_back();
      item.set_id(absl::StrCat(i));
      item.mutable_request()->set_input(absl::StrCat("module ", i));
    }
  }

  void ExpectEveryItemAnswered() {
    EXPECT_EQ(RunBatch(batch_), absl::OkStatus());
    EXPECT_EQ(answered_.size(), items_.size());
  }

  absl::Mutex mutex_;
  Batch batch_;
  std::vector<Batch::Item> items_;
  size_t taken_ = 0;
  std::vector<StatusCode> connects_;
  std::set<std::string> answered_;
  std::map<std::string, StatusCode> failed_;
  FakeServer server_;
  std::string address_ = server_.address();
};

TEST_F(BatchTest, AnEmptyBatchMakesNoConnection) {
  ExpectEveryItemAnswered();
  EXPECT_THAT(connects_, IsEmpty());
}

TEST_F(BatchTest, AStreamEndsAfter256Items) {
  AddItems(513);
  ExpectEveryItemAnswered();
  EXPECT_EQ(server_.streams, 3);
  EXPECT_THAT(connects_, ElementsAre(StatusCode::kOk));
}

TEST_F(BatchTest, TakesAnswersInAnyOrderAndReadsOnlyAWindowAhead) {
  AddItems(12);
  batch_.window_items = 3;
  server_.on_stream = [this](FakeServer::Stream& stream) {
    std::vector<Batch::Item> window(3);
    for (size_t sent = 3; stream.Read(&window[2]) && stream.Read(&window[1]) &&
                          stream.Read(&window[0]);
         sent += 3) {
      {
        const absl::MutexLock lock(&mutex_);
        EXPECT_LE(taken_, sent + 1);  // One more item waits for room.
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
  batch_.window_bytes = 1;
  ExpectEveryItemAnswered();
}

TEST_F(BatchTest, ResendsWhatABrokenStreamLeftUnanswered) {
  AddItems(20);
  server_.on_item = [](Result&, int item) {
    return item == 5 ? grpc::Status(grpc::UNAVAILABLE, "going away")
                     : grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_THAT(failed_, IsEmpty());
  EXPECT_THAT(connects_,
              ElementsAre(StatusCode::kOk, StatusCode::kUnavailable));
}

TEST_F(BatchTest, ResendsAnItemThatAStreamDroppedWithoutAnError) {
  AddItems(3);
  server_.on_item = [](Result& result, int item) {
    if (item == 2) result.set_id("unknown");
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_EQ(server_.items, 4);
}

TEST_F(BatchTest, ResendsAnItemThatMetAnOverloadOnTheSameConnection) {
  AddItems(10);
  server_.on_item = [](Result& result, int item) {
    if (item == 2) {
      result.mutable_error()->set_code(grpc::RESOURCE_EXHAUSTED);
      result.mutable_error()->set_retryable(true);
    }
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_THAT(failed_, IsEmpty());
  EXPECT_EQ(server_.items, 11);
  EXPECT_THAT(connects_, ElementsAre(StatusCode::kOk));
}

TEST_F(BatchTest, AnItemWhoseErrorIsUnavailableFailsAlone) {
  AddItems(10);
  server_.on_item = [](Result& result, int) {
    if (result.id() == "2") result.mutable_error()->set_code(grpc::UNAVAILABLE);
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_THAT(failed_, ElementsAre(Pair("2", StatusCode::kUnavailable)));
  EXPECT_EQ(server_.items, 10);
  EXPECT_EQ(server_.streams, 1);
}

TEST_F(BatchTest, AnItemThatWouldBreakTheStreamFailsAloneAndUnsent) {
  AddItems(5);
  server_.max_input_bytes = 1 << 20;
  items_[0].mutable_request()->mutable_input()->resize(2 << 20);
  items_[1].mutable_request()->set_input_name("caf\xE9");
  items_[2].set_id("\xE9");
  ExpectEveryItemAnswered();
  EXPECT_THAT(failed_, ElementsAre(Pair("1", StatusCode::kResourceExhausted),
                                   Pair("2", StatusCode::kInvalidArgument),
                                   Pair("\xE9", StatusCode::kInvalidArgument)));
  EXPECT_EQ(server_.items, 2);
}

TEST_F(BatchTest, AnyOtherErrorOfAStreamEndsTheBatch) {
  AddItems(3);
  server_.on_item = [](Result&, int) {
    return grpc::Status(grpc::UNAUTHENTICATED, "no");
  };
  EXPECT_EQ(RunBatch(batch_).code(), StatusCode::kUnauthenticated);
  EXPECT_EQ(server_.streams, 1);
}

TEST_F(BatchTest, AnErrorFromTheCallerEndsTheBatch) {
  AddItems(1000);
  batch_.done = [](const auto&, const auto&) {
    return absl::DataLossError("disk");
  };
  EXPECT_EQ(RunBatch(batch_), absl::DataLossError("disk"));
  EXPECT_LT(taken_, items_.size());
}

TEST_F(BatchTest, GivesUpOnAServerThatNeverAnswered) {
  AddItems(1);
  batch_.patience = absl::InfiniteDuration();
  server_.Kill();
  EXPECT_THAT(RunBatch(batch_).message(),
              HasSubstr("no answer from the server"));
}

TEST_F(BatchTest, GivesUpOnAServerThatStoppedAnswering) {
  AddItems(3);
  batch_.patience = absl::ZeroDuration();
  batch_.window_items = 1;
  server_.on_item = [](Result&, int item) {
    return item == 1 ? grpc::Status::OK
                     : grpc::Status(grpc::UNAVAILABLE, "going away");
  };
  EXPECT_EQ(RunBatch(batch_).code(), StatusCode::kUnavailable);
  EXPECT_THAT(answered_, ElementsAre("1"));
}

TEST_F(BatchTest, EachStreamGoesToAnotherReplica) {
  FakeServer other;
  address_ += "," + other.address();
  AddItems(20);
  batch_.streams = 2;
  batch_.window_items = 1;
  // Neither replica answers before both have a stream.
  server_.on_item = other.on_item = [&](Result&, int) {
    while (server_.items == 0 || other.items == 0) std::this_thread::yield();
    return grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_EQ(server_.streams, 1);
  EXPECT_EQ(other.streams, 1);
}

TEST_F(BatchTest, ABrokenStreamMovesToTheNextReplica) {
  FakeServer other;
  address_ += "," + other.address();
  AddItems(20);
  // Whichever replica is tried first breaks its stream.
  server_.on_item = other.on_item = [&](Result&, int) {
    return server_.items + other.items == 3
               ? grpc::Status(grpc::UNAVAILABLE, "going away")
               : grpc::Status::OK;
  };
  ExpectEveryItemAnswered();
  EXPECT_EQ(server_.streams, 1);
  EXPECT_EQ(other.streams, 1);
}

}  // namespace
}  // namespace canon
