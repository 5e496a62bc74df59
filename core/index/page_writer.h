// Fills the pages of an index. None of these is thread-safe.

#ifndef CANON_CORE_INDEX_PAGE_WRITER_H_
#define CANON_CORE_INDEX_PAGE_WRITER_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/index/index.pb.h"

namespace canon {

// These are compressed, and numbered by their place.
using Pages = std::vector<std::string>;

class PageWriter {
 public:
  // These return the new page's number.
  uint32_t Add(const google::protobuf::MessageLite& page);
  uint32_t AddSerialized(const std::string& page);

  absl::StatusOr<Pages> Finish(const index::Root& root) &&;

 private:
  Pages pages_ = Pages(1);  // The root comes first, and is written last.
  absl::Status status_;
};

// Writes a column of items, which may come in stretches in any order.
class ItemWriter {
 public:
  // `field` is the number of the items' field in index::Page.
  ItemWriter(PageWriter& pages, int field) : pages_(pages), field_(field) {}

  void Add(uint32_t index, const google::protobuf::MessageLite& item);
  void Add(uint32_t index, const std::string& serialized);

  index::Column Finish();

 private:
  void Flush();

  PageWriter& pages_;
  const int field_;
  std::string item_;
  std::string page_;
  uint32_t first_ = 0;
  uint32_t next_ = 0;
  uint32_t size_ = 0;
  // Each is the first index on a page, and that page's number.
  std::vector<std::pair<uint32_t, uint32_t>> written_;
};

// An index has several of these for each step, so it has no padding.
struct [[gnu::packed, gnu::aligned(4)]] TableEntry {
  friend bool operator<(const TableEntry& a, const TableEntry& b) {
    return a.key != b.key ? a.key < b.key : a.value < b.value;
  }

  uint64_t key;
  uint32_t value;
};

// Writes a table whose entries come in order.
class TableWriter {
 public:
  // Sorts `entries`, writes them and frees them.
  static index::Column Write(PageWriter& pages,
                             std::vector<TableEntry> entries);

  explicit TableWriter(PageWriter& pages) : pages_(pages) {}

  void Add(uint64_t key, uint32_t value);

  index::Column Finish();

 private:
  void Flush();

  PageWriter& pages_;
  index::Page page_;
  uint64_t last_key_ = 0;
  index::Column column_;
};

}  // namespace canon

#endif  // CANON_CORE_INDEX_PAGE_WRITER_H_
