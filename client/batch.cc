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
#include "proto/transport/refusals.h"

namespace canon {
namespace {

// After this many a stream ends, and a proxy gets to choose again.
constexpr int kItemsPerStream = 256;

// For a server that has never answered. Its address is probably wrong, but
// behind a proxy it may be just one replica that is down.
constexpr absl::Duration kFirstPatience = absl::Milliseconds(500);

constexpr absl::Duration kShortestLaneBackOff = absl::Milliseconds(20);
constexpr absl::Duration kLongestLaneBackOff = absl::Milliseconds(500);

// What the lanes of a batch share. Thread-safe.
class Progress {
 public:
  void NoteAnswer() {
    const absl::MutexLock lock(&mutex_);
    last_answer_ = absl::Now();
  }

  absl::Time last_answer() const {
    const absl::MutexLock lock(&mutex_);
    return last_answer_;
  }

  // The first error ends the batch.
  void Note(const absl::Status& status) {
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

// One stream after another, until there are no more items.
class Lane {
 public:
  Lane(const Batch& batch, Progress& progress, size_t number)
      : batch_(batch), progress_(progress), turn_(number) {}

  absl::Status Run();

 private:
  // The writer may still be using an item when its answer comes.
  using Item = std::shared_ptr<const Batch::Item>;
  using Stream =
      grpc::ClientReaderWriter<Batch::Item, v1::CanonicalizeBatchResponse>;

  bool HasItem();
  absl::Status RunStream(const Client& client);
  void Write(const Client& client, Stream& stream);
  void Read(Stream& stream);

  const Batch& batch_;
  Progress& progress_;
  size_t turn_;  // Which of several replicas it uses.
  std::deque<Item> unsent_;

  // Between the writer and the reader of the stream under way.
  absl::Mutex mutex_;
  absl::CondVar changed_;
  std::map<std::string, Item> unanswered_ ABSL_GUARDED_BY(mutex_);
  size_t items_in_flight_ ABSL_GUARDED_BY(mutex_) = 0;
  size_t bytes_in_flight_ ABSL_GUARDED_BY(mutex_) = 0;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  absl::Status overload_ ABSL_GUARDED_BY(mutex_);
};

bool Lane::HasItem() {
  if (progress_.stop().stop_requested()) return false;
  if (unsent_.empty()) {
    if (std::optional<Batch::Item> item = batch_.next()) {
      unsent_.push_back(std::make_shared<Batch::Item>(*std::move(item)));
    }
  }
  return !unsent_.empty();
}

absl::Status Lane::Run() {
  std::optional<Client> client;
  absl::Status status;
  absl::Time trouble_began;
  BackOff back_off(kLongestLaneBackOff);
  while (HasItem()) {
    if (!client) {
      CANON_ASSIGN_OR_RETURN(
          const Client any,
          batch_.connect(IsOverload(status) ? absl::OkStatus() : status));
      client.emplace(ConnectionOf(any).Pinned(turn_++));
    }
    const bool was_well = status.ok();
    status = RunStream(client->Until(progress_.stop()));
    if (status.ok()) continue;

    const bool is_overload = IsOverload(status);
    if (!is_overload && !IsLostServer(status)) return status;
    if (!is_overload || ConnectionOf(*client).addresses().size() > 1)
      client.reset();
    if (was_well) {
      trouble_began = absl::Now();
      back_off.Reset();
    }
    const absl::Time last_answer = progress_.last_answer();
    const absl::Duration patience = is_overload ? kOverloadPatience
                                    : last_answer == absl::InfinitePast()
                                        ? kFirstPatience
                                        : batch_.patience;
    if (absl::Now() > std::max(trouble_began, last_answer) + patience) {
      return status;
    }
    absl::SleepFor(back_off.Next(kShortestLaneBackOff));
  }
  return absl::OkStatus();
}

absl::Status Lane::RunStream(const Client& client) {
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

void Lane::Write(const Client& client, Stream& stream) {
  for (int sent = 0; sent < kItemsPerStream && HasItem(); ++sent) {
    const Item item = unsent_.front();
    const size_t bytes = item->request().input().size();
    // gRPC would end the whole stream over it.
    if (absl::Status fits = client.CheckSize(item->request());
        absl::IsResourceExhausted(fits)) {
      unsent_.pop_front();
      progress_.Note(batch_.done(*item, fits));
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

void Lane::Read(Stream& stream) {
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
    progress_.NoteAnswer();
    absl::StatusOr<v1::CanonicalizeResponse> answer =
        std::move(*result.mutable_response());
    if (!error.ok()) answer = error;
    progress_.Note(batch_.done(*item, std::move(answer)));
  }
  const absl::MutexLock lock(&mutex_);
  closed_ = true;
  changed_.Signal();
}

}  // namespace

absl::Status RunBatch(const Batch& batch) {
  Progress progress;
  std::vector<std::jthread> lanes(batch.streams);
  for (size_t number = 0; number < lanes.size(); ++number) {
    lanes[number] = std::jthread(
        [&, number] { progress.Note(Lane(batch, progress, number).Run()); });
  }
  lanes.clear();
  return progress.status();
}

}  // namespace canon
