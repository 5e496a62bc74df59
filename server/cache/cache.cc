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

// What the list, the table and the allocator add to an answer.
constexpr int64_t kOverheadBytes = 400;

int64_t SizeOf(const StoredAnswer& answer) {
  return kOverheadBytes + std::ssize(answer.entry) + std::ssize(answer.blob);
}

// Null if it is too large.
std::shared_ptr<const StoredAnswer> Encode(const std::string& key,
                                           Cache::Finished& finished) {
  cache::Entry entry;
  entry.set_key(key);
  if (finished.run) {
    const record::PackedRun& run = finished.run->packed;
    *entry.mutable_run()->mutable_info() = run.info();
    *entry.mutable_run()->mutable_patterns() = run.patterns();
    entry.set_blob_checksum(llvm::xxh3_64bits(run.blob()));
  }
  entry.mutable_response()->Swap(&finished.response);
  absl::StatusOr<std::string> bytes = Compress(entry);
  entry.mutable_response()->Swap(&finished.response);
  if (!bytes.ok()) return nullptr;
  return std::make_shared<StoredAnswer>(StoredAnswer{
      key, *std::move(bytes), finished.run ? finished.run->packed.blob() : ""});
}

// Nothing if it is damaged.
std::optional<Cache::Finished> Decode(const StoredAnswer& answer) {
  cache::Entry entry;
  if (!Decompress(answer.entry, entry) || entry.key() != answer.key ||
      (entry.has_run() &&
       entry.blob_checksum() != llvm::xxh3_64bits(answer.blob))) {
    return std::nullopt;
  }
  Cache::Finished finished = {.response = std::move(*entry.mutable_response())};
  finished.response.mutable_summary()->set_cached(true);
  if (entry.has_run()) {
    entry.mutable_run()->mutable_info()->mutable_summary()->set_cached(true);
    entry.mutable_run()->set_blob(answer.blob);
    finished.run = {.packed = std::move(*entry.mutable_run()),
                    .cache_key = answer.key,
                    .cache_entry = answer.entry};
  }
  return finished;
}

}  // namespace

absl::StatusOr<Cache::Finished> Cache::Get(
    const std::string& key, int64_t bytes, const Interruption& interruption,
    absl::FunctionRef<absl::StatusOr<Finished>()> compute) {
  while (true) {
    CANON_ASSIGN_OR_RETURN(const Shared found,
                           FindOrTakeOff(key, bytes, interruption));
    if (found == nullptr) break;
    if (std::optional<Finished> finished = Decode(*found)) {
      Count(/*is_hit=*/true);
      return *std::move(finished);
    }
    const absl::MutexLock lock(&mutex_);
    Forget(key);
  }

  if (std::optional<StoredAnswer> stored = store_.FindAnswer(key)) {
    if (std::optional<Finished> finished = Decode(*stored)) {
      Land(key, std::make_shared<StoredAnswer>(*std::move(stored)),
           /*keep=*/true);
      Count(/*is_hit=*/true);
      return *std::move(finished);
    }
  }

  absl::StatusOr<Finished> finished = compute();
  if (!IsOverload(finished.status())) Count(/*is_hit=*/false);
  const Shared answer = finished.ok() ? Encode(key, *finished) : nullptr;
  const bool keep = answer != nullptr && finished->is_reproducible;
  Land(key, answer, keep);
  if (keep && finished->run) {
    finished->run->cache_key = key;
    finished->run->cache_entry = answer->entry;
  }
  return finished;
}

absl::StatusOr<Cache::Shared> Cache::FindOrTakeOff(
    const std::string& key, int64_t bytes, const Interruption& interruption) {
  const absl::MutexLock lock(&mutex_);
  while (true) {
    if (const auto place = places_.find(key); place != places_.end()) {
      kept_.splice(kept_.begin(), kept_, place->second);
      return kept_.front();
    }
    std::shared_ptr<Flight>& slot = flights_[key];
    if (slot == nullptr) {
      slot = std::make_shared<Flight>();
      return nullptr;
    }
    const std::shared_ptr<Flight> flight = slot;
    CANON_ASSIGN_OR_RETURN(const Queue::Place place, queue_.StandAside(bytes));
    while (!flight->done) {
      CANON_RETURN_IF_ERROR(interruption());
      flight->landed.WaitWithTimeout(&mutex_, kPollInterval);
    }
    if (flight->answer != nullptr) return flight->answer;
  }
}

void Cache::Land(const std::string& key, const Shared& answer, bool keep) {
  const absl::MutexLock lock(&mutex_);
  const std::shared_ptr<Flight> flight = flights_.extract(key).mapped();
  flight->done = true;
  flight->answer = keep ? answer : nullptr;
  flight->landed.SignalAll();
  // One large answer is not to push out all the others.
  if (!keep || SizeOf(*answer) > max_bytes_ / 2) return;
  places_[key] = kept_.insert(kept_.begin(), answer);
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
