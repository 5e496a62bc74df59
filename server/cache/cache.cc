#include "server/cache/cache.h"

#include <optional>
#include <utility>

#include "core/trace/compression.h"
#include "llvm/Support/xxhash.h"
#include "server/cache/entry.pb.h"
#include "support/status_macros.h"

namespace canon {
namespace {

constexpr absl::Duration kPollInterval = absl::Milliseconds(50);

// The list, the table and the allocator add about this much to an answer.
constexpr int64_t kOverheadBytes = 400;

int64_t SizeOf(const StoredAnswer& answer) {
  return kOverheadBytes + std::ssize(answer.entry) + std::ssize(answer.blob);
}

// Returns null if the answer is too large.
std::shared_ptr<const StoredAnswer> Encode(const std::string& key,
                                           Answer& answer) {
  cache::Entry entry;
  entry.set_key(key);
  if (answer.run) {
    *entry.mutable_run()->mutable_info() = answer.run->info();
    *entry.mutable_run()->mutable_patterns() = answer.run->patterns();
    entry.mutable_run()->set_usage(answer.run->usage());
    entry.set_blob_checksum(llvm::xxh3_64bits(answer.run->blob()));
  }
  entry.mutable_response()->Swap(&answer.response);
  absl::StatusOr<std::string> bytes = Compress(entry);
  entry.mutable_response()->Swap(&answer.response);
  if (!bytes.ok()) return nullptr;
  return std::make_shared<StoredAnswer>(StoredAnswer{
      key, *std::move(bytes), answer.run ? answer.run->blob() : ""});
}

// Returns nothing if the stored answer is damaged.
std::optional<Cache::Result> Decode(const StoredAnswer& stored) {
  cache::Entry entry;
  if (!Decompress(stored.entry, entry) || entry.key() != stored.key ||
      (entry.has_run() &&
       entry.blob_checksum() != llvm::xxh3_64bits(stored.blob))) {
    return std::nullopt;
  }
  Answer answer = {.response = std::move(*entry.mutable_response())};
  answer.response.mutable_summary()->set_cached(true);
  if (entry.has_run()) {
    answer.run = std::move(*entry.mutable_run());
    answer.run->mutable_info()->mutable_summary()->set_cached(true);
    answer.run->set_blob(stored.blob);
  }
  return Cache::Result{std::move(answer), stored.key, stored.entry};
}

}  // namespace

absl::StatusOr<Cache::Result> Cache::Get(
    const std::string& key, int64_t bytes, const Interruption& interruption,
    absl::FunctionRef<absl::StatusOr<Answer>()> compute) {
  while (true) {
    CANON_ASSIGN_OR_RETURN(const Shared found,
                           FindOrBegin(key, bytes, interruption));
    if (found == nullptr) break;
    if (std::optional<Result> result = Decode(*found)) {
      Count(/*is_hit=*/true);
      return *std::move(result);
    }
    const absl::MutexLock lock(&mutex_);
    Forget(key);
  }

  if (std::optional<StoredAnswer> stored = store_.FindAnswer(key)) {
    if (std::optional<Result> result = Decode(*stored)) {
      Complete(key, std::make_shared<StoredAnswer>(*std::move(stored)));
      Count(/*is_hit=*/true);
      return *std::move(result);
    }
  }

  absl::StatusOr<Answer> answer = compute();
  if (!IsOverload(answer.status())) Count(/*is_hit=*/false);
  const Shared kept =
      answer.ok() && answer->is_reproducible ? Encode(key, *answer) : nullptr;
  Complete(key, kept);
  if (!answer.ok()) return answer.status();
  if (kept == nullptr) return Result{*std::move(answer)};
  return Result{*std::move(answer), key, kept->entry};
}

absl::StatusOr<Cache::Shared> Cache::FindOrBegin(
    const std::string& key, int64_t bytes, const Interruption& interruption) {
  const absl::MutexLock lock(&mutex_);
  while (true) {
    if (Shared found = Find(key)) return found;
    std::shared_ptr<PendingRequest>& slot = pending_[key];
    if (slot == nullptr) {
      slot = std::make_shared<PendingRequest>();
      return nullptr;
    }
    const std::shared_ptr<PendingRequest> other = slot;
    CANON_ASSIGN_OR_RETURN(const Queue::Place place, queue_.Reserve(bytes));
    while (!other->done) {
      CANON_RETURN_IF_ERROR(interruption());
      other->completed.WaitWithTimeout(&mutex_, kPollInterval);
    }
    if (other->answer != nullptr) return other->answer;
  }
}

void Cache::Complete(const std::string& key, const Shared& answer) {
  const absl::MutexLock lock(&mutex_);
  const std::shared_ptr<PendingRequest> request =
      pending_.extract(key).mapped();
  request->done = true;
  request->answer = answer;
  request->completed.SignalAll();
  if (answer != nullptr) Keep(answer);
}

bool Cache::FindGroup(const std::string& key, record::GroupResult& result) {
  absl::ReleasableMutexLock lock(&mutex_);
  const Shared found = Find(key);
  lock.Release();
  return found != nullptr && result.ParseFromString(found->entry);
}

void Cache::KeepGroup(const std::string& key,
                      const record::GroupResult& result) {
  const auto kept = std::make_shared<const StoredAnswer>(
      StoredAnswer{key, result.SerializeAsString(), ""});
  const absl::MutexLock lock(&mutex_);
  Forget(key);
  Keep(kept);
}

Cache::Shared Cache::Find(const std::string& key) {
  const auto place = places_.find(key);
  if (place == places_.end()) return nullptr;
  kept_.splice(kept_.begin(), kept_, place->second);
  return kept_.front();
}

void Cache::Keep(const Shared& answer) {
  // One large answer must not push out all the others.
  if (SizeOf(*answer) > max_bytes_ / 2) return;
  places_[answer->key] = kept_.insert(kept_.begin(), answer);
  bytes_ += SizeOf(*answer);
  while (bytes_ > max_bytes_) Forget(std::string(kept_.back()->key));
}

void Cache::Forget(const std::string& key) {
  const auto place = places_.extract(key);
  if (place.empty()) return;
  bytes_ -= SizeOf(**place.mapped());
  kept_.erase(place.mapped());
}

void Cache::Count(bool is_hit) {
  const absl::MutexLock lock(&mutex_);
  ++(is_hit ? hits_ : misses_);
}

v1::CacheStats Cache::Stats() const {
  const absl::MutexLock lock(&mutex_);
  v1::CacheStats stats;
  stats.set_hits(hits_);
  stats.set_misses(misses_);
  stats.set_entries(std::ssize(kept_));
  stats.set_bytes(bytes_);
  stats.set_max_bytes(max_bytes_);
  return stats;
}

}  // namespace canon
