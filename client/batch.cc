#include "client/batch.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "canon/v1/service.grpc.pb.h"
#include "client/back_off.h"
#include "client/connection.h"
#include "client/utf8.h"
#include "proto/transport/refusals.h"

namespace canon {
namespace {

// A stream ends after this many items, so that a proxy can choose a replica
// again.
constexpr int kItemsPerStream = 256;

// A server that has never answered gets only this long, since its address is
// probably wrong. It gets some time because, behind a proxy, just one replica
// may be down.
constexpr absl::Duration kFirstAnswerTimeout = absl::Milliseconds(500);

constexpr absl::Duration kShortestStreamBackOff = absl::Milliseconds(20);
constexpr absl::Duration kLongestStreamBackOff = absl::Milliseconds(500);

// Refuses an item that would make gRPC end the whole stream.
absl::Status CheckItem(const Client& client, const Batch::Item& item) {
  CANON_RETURN_IF_ERROR(CheckUtf8(item));
  const absl::Status size = client.CheckSize(item.request());
  // Any other error is the connection's, which the stream will run into too.
  return absl::IsResourceExhausted(size) ? size : absl::OkStatus();
}

// The state that all streams of a batch share. Thread-safe.
class BatchState {
 public:
  void RecordAnswer() {
    const absl::MutexLock lock(&mutex_);
    last_answer_ = absl::Now();
  }

  absl::Time last_answer() const {
    const absl::MutexLock lock(&mutex_);
    return last_answer_;
  }

  // Ends the batch unless `status` is OK. Only the first error is kept.
  void StopOnError(const absl::Status& status) {
    if (status.ok()) return;
    {
      const absl::MutexLock lock(&mutex_);
      status_.Update(status);
    }
    stop_.request_stop();
  }

  absl::Status status() const {
    const absl::MutexLock lock(&mutex_);
    return status_;
  }

  std::stop_token stop() const { return stop_.get_token(); }

 private:
  mutable absl::Mutex mutex_;
  absl::Time last_answer_ ABSL_GUARDED_BY(mutex_) = absl::InfinitePast();
  absl::Status status_ ABSL_GUARDED_BY(mutex_);
  std::stop_source stop_;
};

// Opens one stream after another until there are no more items. It writes on
// the calling thread and reads on a second one.
class StreamRunner {
 public:
  StreamRunner(const Batch& batch, BatchState& state, size_t number)
      : batch_(batch), state_(state), replica_(number) {}

  absl::Status Run();

 private:
  // An item is shared because the writer may still be using it when its answer
  // arrives.
  using Item = std::shared_ptr<const Batch::Item>;
  using Stream =
      grpc::ClientReaderWriter<Batch::Item, v1::CanonicalizeBatchResponse>;

  bool HasItem();
  absl::Status RunStream(const Client& client);
  void Write(const Client& client, Stream& stream);
  void Read(Stream& stream);

  const Batch& batch_;
  BatchState& state_;
  size_t replica_;  // Advances on each reconnection.
  std::deque<Item> unsent_;

  // The writer and the reader of the current stream share the members below.
  absl::Mutex mutex_;
  absl::CondVar changed_;
  std::map<std::string, Item> unanswered_ ABSL_GUARDED_BY(mutex_);
  size_t items_in_flight_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t bytes_in_flight_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status overload_ ABSL_GUARDED_BY(mutex_);
};

bool StreamRunner::HasItem() {
  if (state_.stop().stop_requested()) return false;
  if (unsent_.empty()) {
    if (std::optional<Batch::Item> item = batch_.next()) {
      unsent_.push_back(std::make_shared<Batch::Item>(*std::move(item)));
    }
  }
  return !unsent_.empty();
}

absl::Status StreamRunner::Run() {
  std::optional<Client> client;
  absl::Status status;
  absl::Time failing_since;
  BackOff back_off(kLongestStreamBackOff);
  while (HasItem()) {
    if (!client) {
      CANON_ASSIGN_OR_RETURN(
          const Client unpinned,
          batch_.connect(IsOverload(status) ? absl::OkStatus() : status));
      client.emplace(ConnectionOf(unpinned).PinnedTo(replica_++));
    }
    const bool was_healthy = status.ok();
    status = RunStream(client->Until(state_.stop()));
    if (status.ok()) continue;

    const bool is_overload = IsOverload(status);
    if (!is_overload && !IsLostServer(status)) return status;
    if (!is_overload || ConnectionOf(*client).addresses().size() > 1)
      client.reset();
    if (was_healthy) {
      failing_since = absl::Now();
      back_off.Reset();
    }
    const absl::Time last_answer = state_.last_answer();
    const absl::Duration timeout = is_overload ? kOverloadTimeout
                                   : last_answer == absl::InfinitePast()
                                       ? kFirstAnswerTimeout
                                       : batch_.patience;
    if (absl::Now() > std::max(failing_since, last_answer) + timeout) {
      return status;
    }
    absl::SleepFor(back_off.Next(kShortestStreamBackOff));
  }
  return absl::OkStatus();
}

absl::Status StreamRunner::RunStream(const Client& client) {
  const Connection& connection = ConnectionOf(client);
  absl::Status status = connection.Invoke(
      absl::InfiniteDuration(), [&](grpc::ClientContext& context) {
        v1::CanonService::Stub stub(connection.channel());
        const std::unique_ptr<Stream> stream = stub.CanonicalizeBatch(&context);
        std::thread reader([&] { Read(*stream); });
        Write(client, *stream);
        stream->WritesDone();
        reader.join();
        return stream->Finish();
      });

  const absl::MutexLock lock(&mutex_);
  status.Update(std::exchange(overload_, absl::OkStatus()));
  if (!unanswered_.empty()) {
    status.Update(absl::UnavailableError("the server left items unanswered"));
  }
  for (auto& [id, item] : std::exchange(unanswered_, {})) {
    unsent_.push_front(std::move(item));
  }
  items_in_flight_ = bytes_in_flight_ = 0;
  closed_ = false;
  return status;
}

void StreamRunner::Write(const Client& client, Stream& stream) {
  for (int sent = 0; sent < kItemsPerStream && HasItem(); ++sent) {
    const Item item = unsent_.front();
    const size_t bytes = item->request().input().size();
    if (const absl::Status refusal = CheckItem(client, *item); !refusal.ok()) {
      unsent_.pop_front();
      state_.StopOnError(batch_.done(*item, refusal));
      continue;
    }
    {
      const absl::MutexLock lock(&mutex_);
      while (!closed_ && items_in_flight_ > 0 &&
             (items_in_flight_ >= batch_.window_items ||
              bytes_in_flight_ + bytes > batch_.window_bytes)) {
        changed_.Wait(&mutex_);
      }
      if (closed_ || !overload_.ok()) return;
      unanswered_[item->id()] = item;
      ++items_in_flight_;
      bytes_in_flight_ += bytes;
    }
    unsent_.pop_front();
    if (!stream.Write(*item)) return;
  }
}

void StreamRunner::Read(Stream& stream) {
  for (v1::CanonicalizeBatchResponse result; stream.Read(&result);) {
    const absl::Status error(
        static_cast<absl::StatusCode>(result.error().code()),
        result.error().message());
    Item item;
    {
      const absl::MutexLock lock(&mutex_);
      const auto found = unanswered_.find(result.id());
      if (found == unanswered_.end()) continue;
      --items_in_flight_;
      bytes_in_flight_ -= found->second->request().input().size();
      changed_.Signal();
      if (result.error().retryable()) {
        overload_ = MarkOverload(error);
        continue;
      }
      item = unanswered_.extract(found).mapped();
    }
    state_.RecordAnswer();
    absl::StatusOr<v1::CanonicalizeResponse> answer =
        std::move(*result.mutable_response());
    if (!error.ok()) answer = error;
    state_.StopOnError(batch_.done(*item, std::move(answer)));
  }
  const absl::MutexLock lock(&mutex_);
  closed_ = true;
  changed_.Signal();
}

}  // namespace

absl::Status RunBatch(const Batch& batch) {
  BatchState state;
  std::vector<std::jthread> threads(batch.streams);
  for (size_t number = 0; number < threads.size(); ++number) {
    threads[number] = std::jthread([&, number] {
      state.StopOnError(StreamRunner(batch, state, number).Run());
    });
  }
  threads.clear();
  return state.status();
}

}  // namespace canon
