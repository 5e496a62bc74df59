// Reads a run through its index, in bounded memory. It is not thread-safe.
//
// Once a page cannot be read, all that is not in memory counts as empty. So no
// answer holds unless `status` is OK afterwards.

#ifndef CANON_CORE_INDEX_INDEXED_RUN_H_
#define CANON_CORE_INDEX_INDEXED_RUN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/index/index.pb.h"
#include "core/index/page_cache.h"
#include "core/index/page_writer.h"
#include "core/trace/run_reader.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

namespace canon {

enum class Side : uint8_t { kInput, kOutput };

class IndexedRun final : public RunReader {
 public:
  // These two read the root.
  IndexedRun(v1::RunInfo info, PageSource source);
  IndexedRun(v1::RunInfo info, Pages pages);

  const absl::Status& status() const { return pages_.status(); }
  bool ok() const { return status().ok(); }

  const index::Root& root() const { return root_; }
  const index::Text& text(Side side) const {
    return side == Side::kInput ? root_.input() : root_.output();
  }

  const v1::RunInfo& info() const override { return info_; }
  v1::RunInfo& mutable_info() { return info_; }
  uint32_t ops_size() const { return root_.ops().size(); }
  uint32_t steps_size() const override { return root_.steps().size(); }

  // A step's `end_nanos` is its duration.
  Pinned<record::Op> op(uint32_t id) const override;
  Pinned<record::Step> step(int64_t number) const override;
  Pinned<record::Node> node(uint32_t index) const override;
  Pinned<std::string> string(uint32_t index) const override;
  Pinned<record::Step> brief_step(int64_t number) const override;

  // See index::Root for these two. Each call reads a page anew.
  record::Run ReadAbout() const;
  index::Outline ReadOutline() const;

  // Visits a table's entries from the key `first` on, while `visit` returns
  // true.
  void Scan(const index::Column& table, uint64_t first,
            absl::FunctionRef<bool(uint64_t key, uint32_t value)> visit) const;

  llvm::SmallVector<uint32_t> Find(const index::Column& table,
                                   uint64_t key) const;

  // Returns the last entry whose key is at most `key`.
  std::optional<TableEntry> FindUpTo(const index::Column& table,
                                     uint64_t key) const;

  // Visits the text as it is, in pieces.
  void ReadText(Side side,
                absl::FunctionRef<void(llvm::StringRef)> visit) const;

  // Returns at most `count` lines from the line `first` on, without their
  // endings or a byte order mark. Each is cut after `max_bytes`.
  std::vector<std::string> ReadLines(Side side, uint64_t first, size_t count,
                                     size_t max_bytes) const;

 private:
  template <typename Item>
  using List =
      const google::protobuf::RepeatedPtrField<Item>& (index::Page::*)() const;

  template <typename Item>
  Pinned<Item> ItemAt(const index::Column& column, List<Item> list,
                      uint64_t index) const;

  v1::RunInfo info_;
  mutable PageCache pages_;
  index::Root root_;
};

}  // namespace canon

#endif  // CANON_CORE_INDEX_INDEXED_RUN_H_
