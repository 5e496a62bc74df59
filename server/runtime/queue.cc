#include "server/runtime/queue.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

absl::Status Overload(const std::string& why) {
  return MarkOverload(
      absl::ResourceExhaustedError("the server is busy: " + why));
}

}  // namespace

absl::StatusOr<Queue::Turn> Queue::Enter(int64_t bytes,
                                         const Interruption& interruption) {
  const absl::MutexLock lock(&mutex_);
  if (working_ < limits_.working) {
    ++working_;
  } else {
    CANON_RETURN_IF_ERROR(CheckRoom(bytes));
    Waiter waiter = {.bytes = bytes};
    const auto place = waiters_.insert(waiters_.end(), &waiter);
    bytes_ += bytes;
    while (!waiter.called) {
      if (absl::Status status = interruption(); !status.ok()) {
        waiters_.erase(place);
        bytes_ -= bytes;
        return status;
      }
      waiter.wake.WaitWithTimeout(&mutex_, kPollInterval);
    }
  }
  return Turn(this, [](Queue* queue) { queue->Leave(); });
}

Queue::Turn Queue::EnterIfIdle(int most) {
  const absl::MutexLock lock(&mutex_);
  const bool is_idle = working_ < std::min(most, limits_.working);
  if (is_idle) ++working_;
  return {is_idle ? this : nullptr, [](Queue* queue) { queue->Leave(); }};
}

absl::StatusOr<Queue::Place> Queue::Reserve(int64_t bytes) {
  const absl::MutexLock lock(&mutex_);
  CANON_RETURN_IF_ERROR(CheckRoom(bytes));
  ++reserved_;
  bytes_ += bytes;
  return Place(this, [bytes](Queue* queue) {
    const absl::MutexLock leaving(&queue->mutex_);
    --queue->reserved_;
    queue->bytes_ -= bytes;
  });
}

absl::Status Queue::CheckRoom(int64_t bytes) const {
  if (std::ssize(waiters_) + reserved_ >= limits_.max_length) {
    return Overload(
        absl::StrCat("its queue is full, at the --max-queue-length of ",
                     limits_.max_length));
  }
  if (bytes_ + bytes > limits_.max_bytes) {
    return Overload(absl::StrCat(bytes_ + bytes,
                                 " bytes of input would be waiting, and its "
                                 "--max-queued-bytes is ",
                                 limits_.max_bytes));
  }
  return absl::OkStatus();
}

void Queue::Leave() {
  const absl::MutexLock lock(&mutex_);
  if (waiters_.empty()) {
    --working_;
    return;
  }
  Waiter& next = *waiters_.front();
  waiters_.pop_front();
  bytes_ -= next.bytes;
  next.called = true;
  next.wake.Signal();
}

Queue::Load Queue::load() const {
  const absl::MutexLock lock(&mutex_);
  return {working_, static_cast<int>(waiters_.size()) + reserved_, bytes_};
}

}  // namespace canon
