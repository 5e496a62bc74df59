#include "server/rpc/workers.h"

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"

namespace canon {
namespace {

constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

}  // namespace

struct Workers::Job {
  const std::function<void()>& work;
  const size_t bytes;
  bool taken = false;  // Guarded by the queue's mutex.
  absl::Notification done = {};
};

absl::StatusOr<std::unique_ptr<Workers>> Workers::Start(Options options) {
  auto workers = absl::WrapUnique(new Workers(options));
  // std::thread cannot be given a stack size.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, options.stack_bytes);
  const auto serve = [](void* self) -> void* {
    static_cast<Workers*>(self)->Serve();
    return nullptr;
  };
  int error = 0;
  for (int i = 0; i < options.count && error == 0; ++i) {
    pthread_t thread = {};
    error = pthread_create(&thread, &attributes, serve, workers.get());
    if (error == 0) workers->threads_.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
  if (error != 0) return absl::ErrnoToStatus(error, "cannot start the workers");
  return workers;
}

Workers::~Workers() {
  {
    const absl::MutexLock lock(&mutex_);
    stopping_ = true;
  }
  has_job_.SignalAll();
  for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
}

absl::Status Workers::Run(const std::function<void()>& work, size_t bytes,
                          const std::function<absl::Status()>& interruption) {
  Job job = {.work = work, .bytes = bytes};
  {
    const absl::MutexLock lock(&mutex_);
    if (queued_bytes_ + bytes > options_.max_queued_bytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the server is busy, with ", queued_bytes_,
                       " bytes of input waiting for a worker"));
    }
    queued_bytes_ += bytes;
    queue_.push_back(&job);
  }
  has_job_.Signal();

  while (!job.done.WaitForNotificationWithTimeout(kPollInterval)) {
    const absl::MutexLock lock(&mutex_);
    if (job.taken) continue;
    if (absl::Status status = interruption(); !status.ok()) {
      queue_.remove(&job);
      queued_bytes_ -= bytes;
      return status;
    }
  }
  return absl::OkStatus();
}

void Workers::Serve() {
  while (true) {
    Job* job = nullptr;
    {
      const absl::MutexLock lock(&mutex_);
      while (queue_.empty() && !stopping_) has_job_.Wait(&mutex_);
      if (queue_.empty()) return;
      job = queue_.front();
      queue_.pop_front();
      queued_bytes_ -= job->bytes;
      job->taken = true;
    }
    job->work();
    job->done.Notify();
  }
}

}  // namespace canon
