// Reads the pages of an index, and keeps the latest few. It is not thread-safe.
//
// A page that cannot be read counts as empty, and so do all after it. So a
// query need not check each read. It comes to an end, and then asks for the
// status.

#ifndef CANON_CORE_INDEX_PAGE_CACHE_H_
#define CANON_CORE_INDEX_PAGE_CACHE_H_

#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/index/index.pb.h"

namespace canon {

// Returns the compressed page with a number.
using PageSource = std::function<absl::StatusOr<std::string>(uint32_t)>;

class PageCache {
 public:
  explicit PageCache(PageSource source) : source_(std::move(source)) {}

  // In the page, `key_deltas` holds the keys themselves.
  std::shared_ptr<const index::Page> Get(uint32_t number);

  // Reads a page of another type, and does not keep it.
  void Read(uint32_t number, google::protobuf::MessageLite& page);

  const absl::Status& status() const { return status_; }

 private:
  using Kept =
      std::list<std::pair<uint32_t, std::shared_ptr<const index::Page>>>;

  const PageSource source_;
  absl::Status status_;
  Kept kept_;  // The latest comes first.
  absl::flat_hash_map<uint32_t, Kept::iterator> places_;
};

}  // namespace canon

#endif  // CANON_CORE_INDEX_PAGE_CACHE_H_
