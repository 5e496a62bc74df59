#include "core/index/page_cache.h"

#include <numeric>

#include "core/trace/compression.h"

namespace canon {
namespace {

// A page takes some 100 kB once it is parsed.
constexpr size_t kMaxKeptPages = 192;

}  // namespace

std::shared_ptr<const index::Page> PageCache::Get(uint32_t number) {
  if (const auto place = places_.find(number); place != places_.end()) {
    kept_.splice(kept_.begin(), kept_, place->second);
    return kept_.front().second;
  }
  const auto arena = std::make_shared<google::protobuf::Arena>();
  auto* page = google::protobuf::Arena::CreateMessage<index::Page>(arena.get());
  Read(number, *page);
  auto& keys = *page->mutable_key_deltas();
  std::partial_sum(keys.begin(), keys.end(), keys.begin());

  if (kept_.size() == kMaxKeptPages) {
    places_.erase(kept_.back().first);
    kept_.pop_back();
  }
  kept_.emplace_front(number, std::shared_ptr<const index::Page>(arena, page));
  places_[number] = kept_.begin();
  return kept_.front().second;
}

void PageCache::Read(uint32_t number, google::protobuf::MessageLite& page) {
  if (!status_.ok()) return;
  const absl::StatusOr<std::string> bytes = source_(number);
  status_ = bytes.status();
  if (!status_.ok() || Decompress(*bytes, page)) return;
  status_ = absl::DataLossError("the stored run's index is damaged");
  page.Clear();
}

}  // namespace canon
