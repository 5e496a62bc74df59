#include "core/index/indexed_run.h"

#include <algorithm>
#include <utility>

#include "proto/messages/marks.h"

namespace canon {
namespace {

using Keys = google::protobuf::RepeatedField<uint64_t>;

int CountBelow(const Keys& keys, uint64_t key) {
  return static_cast<int>(std::ranges::lower_bound(keys, key) - keys.begin());
}

int CountUpTo(const Keys& keys, uint64_t key) {
  return static_cast<int>(std::ranges::upper_bound(keys, key) - keys.begin());
}

// What has `key` may begin at the end of the page before the first with it.
int FirstPageFor(const index::Column& column, uint64_t key) {
  return std::max(CountBelow(column.keys(), key) - 1, 0);
}

}  // namespace

IndexedRun::IndexedRun(v1::RunInfo info, PageSource source)
    : info_(std::move(info)), pages_(std::move(source)) {
  pages_.Read(0, root_);
}

IndexedRun::IndexedRun(v1::RunInfo info, Pages pages)
    : IndexedRun(std::move(info), [pages = std::move(pages)](uint32_t number) {
        return pages[number];
      }) {}

template <typename Item>
RunReader::Pinned<Item> IndexedRun::ItemAt(const index::Column& column,
                                           List<Item> list,
                                           uint64_t index) const {
  if (const int at = CountUpTo(column.keys(), index) - 1; at >= 0) {
    Pinned<index::Page> page = pages_.Get(column.pages(at));
    const auto& items = (*page.*list)();
    if (const uint64_t offset = index - column.keys(at);
        std::cmp_less(offset, items.size()))
      return {std::move(page), &items[static_cast<int>(offset)]};
  }
  return std::make_shared<Item>();
}

RunReader::Pinned<record::Op> IndexedRun::op(uint32_t id) const {
  return ItemAt<record::Op>(root_.ops(), &index::Page::ops, id);
}

RunReader::Pinned<record::Step> IndexedRun::step(int64_t number) const {
  const llvm::SmallVector<uint32_t> page = Find(root_.large_steps(), number);
  if (page.empty()) return brief_step(number);
  // It is not kept, since a few such pages would outweigh all the others.
  auto large = std::make_shared<record::Step>();
  pages_.Read(page[0], *large);
  return large;
}

RunReader::Pinned<record::Step> IndexedRun::brief_step(int64_t number) const {
  return ItemAt<record::Step>(root_.steps(), &index::Page::steps, number - 1);
}

RunReader::Pinned<record::Node> IndexedRun::node(uint32_t index) const {
  return ItemAt<record::Node>(root_.nodes(), &index::Page::nodes, index);
}

RunReader::Pinned<std::string> IndexedRun::string(uint32_t index) const {
  return ItemAt<std::string>(root_.strings(), &index::Page::strings, index);
}

record::Run IndexedRun::ReadAbout() const {
  record::Run about;
  pages_.Read(root_.about_page(), about);
  return about;
}

index::Outline IndexedRun::ReadOutline() const {
  index::Outline outline;
  pages_.Read(root_.outline_page(), outline);
  return outline;
}

void IndexedRun::Scan(const index::Column& table, uint64_t first,
                      absl::FunctionRef<bool(uint64_t, uint32_t)> visit) const {
  for (int at = FirstPageFor(table, first); at < table.pages_size() && ok();
       ++at) {
    const Pinned<index::Page> page = pages_.Get(table.pages(at));
    const Keys& keys = page->key_deltas();
    for (int entry = CountBelow(keys, first); entry < keys.size(); ++entry) {
      if (!visit(keys[entry], page->values(entry))) return;
    }
  }
}

llvm::SmallVector<uint32_t> IndexedRun::Find(const index::Column& table,
                                             uint64_t key) const {
  llvm::SmallVector<uint32_t> values;
  Scan(table, key, [&](uint64_t own, uint32_t value) {
    if (own == key) values.push_back(value);
    return own == key;
  });
  return values;
}

std::optional<TableEntry> IndexedRun::FindUpTo(const index::Column& table,
                                               uint64_t key) const {
  const int at = CountUpTo(table.keys(), key) - 1;
  if (at < 0) return std::nullopt;
  const Pinned<index::Page> page = pages_.Get(table.pages(at));
  const int entry = CountUpTo(page->key_deltas(), key) - 1;
  if (entry < 0) return std::nullopt;
  return TableEntry{page->key_deltas(entry), page->values(entry)};
}

void IndexedRun::ReadText(
    Side side, absl::FunctionRef<void(llvm::StringRef)> visit) const {
  for (const uint32_t number : text(side).pieces().pages())
    visit(pages_.Get(number)->text());
}

std::vector<std::string> IndexedRun::ReadLines(Side side, uint64_t first,
                                               size_t count,
                                               size_t max_bytes) const {
  const index::Column& pieces = text(side).pieces();
  if (first < 1 || first > pieces.size()) return {};
  std::vector<std::string> lines(std::min(count, pieces.size() - first + 1));
  const uint64_t end = first + lines.size();
  for (int at = FirstPageFor(pieces, first - 1);
       at < pieces.pages_size() && pieces.keys(at) + 1 < end; ++at) {
    uint64_t line = pieces.keys(at) + 1;
    // The middle of a line of weights need not be read.
    if (line >= first && lines[line - first].size() == max_bytes &&
        at + 1 < pieces.keys_size() && pieces.keys(at + 1) == pieces.keys(at))
      continue;
    const Pinned<index::Page> page = pages_.Get(pieces.pages(at));
    llvm::StringRef rest = page->text();
    if (at == 0) rest.consume_front(kByteOrderMark);
    for (; !rest.empty() && line < end; ++line) {
      const auto [own, later] = rest.split('\n');
      rest = later;
      if (line < first) continue;
      std::string& shown = lines[line - first];
      shown += own.take_front(max_bytes - shown.size());
    }
  }
  for (std::string& line : lines) {
    if (line.ends_with('\r')) line.pop_back();
  }
  return lines;
}

}  // namespace canon
