#include "core/index/page_writer.h"

#include <algorithm>
#include <array>

#include "core/trace/compression.h"
#include "google/protobuf/io/coded_stream.h"
#include "support/status_macros.h"

namespace canon {
namespace {

// A query reads a few pages and the root, which lists them all. With these
// sizes both take about as long on a run of a million steps.
constexpr uint32_t kItemsPerPage = 512;
constexpr size_t kBytesPerPage = size_t{64} << 10;
constexpr int kEntriesPerPage = 4096;

void AppendVarint(uint32_t number, std::string& bytes) {
  std::array<uint8_t, 5> buffer = {};
  bytes.append(buffer.data(),
               google::protobuf::io::CodedOutputStream::WriteVarint32ToArray(
                   number, buffer.data()));
}

}  // namespace

uint32_t PageWriter::Add(const google::protobuf::MessageLite& page) {
  return AddSerialized(page.SerializeAsString());
}

uint32_t PageWriter::AddSerialized(const std::string& page) {
  absl::StatusOr<std::string> compressed = CompressBytes(page);
  status_.Update(compressed.status());
  pages_.push_back(std::move(compressed).value_or(""));
  return pages_.size() - 1;
}

absl::StatusOr<Pages> PageWriter::Finish(const index::Root& root) && {
  CANON_RETURN_IF_ERROR(status_);
  CANON_ASSIGN_OR_RETURN(pages_[0], Compress(root));
  return std::move(pages_);
}

void ItemWriter::Add(uint32_t index,
                     const google::protobuf::MessageLite& item) {
  item.SerializeToString(&item_);
  Add(index, item_);
}

void ItemWriter::Add(uint32_t index, const std::string& serialized) {
  constexpr uint32_t kLengthDelimited = 2;
  if (index != next_ || next_ - first_ == kItemsPerPage ||
      page_.size() >= kBytesPerPage) {
    Flush();
    first_ = index;
  }
  AppendVarint(field_ << 3 | kLengthDelimited, page_);
  AppendVarint(serialized.size(), page_);
  page_ += serialized;
  next_ = index + 1;
  size_ = std::max(size_, next_);
}

void ItemWriter::Flush() {
  if (page_.empty()) return;
  written_.emplace_back(first_, pages_.AddSerialized(page_));
  page_.clear();
}

index::Column ItemWriter::Finish() {
  Flush();
  std::ranges::sort(written_);
  index::Column column;
  for (const auto& [first, page] : written_) {
    column.add_keys(first);
    column.add_pages(page);
  }
  column.set_size(size_);
  return column;
}

index::Column TableWriter::Write(PageWriter& pages,
                                 std::vector<TableEntry> entries) {
  if (!std::ranges::is_sorted(entries, std::less()))
    std::ranges::sort(entries, std::less());
  TableWriter table(pages);
  for (const TableEntry& each : entries) table.Add(each.key, each.value);
  return table.Finish();
}

void TableWriter::Add(uint64_t key, uint32_t value) {
  if (page_.values_size() == kEntriesPerPage) Flush();
  if (page_.values().empty()) column_.add_keys(key);
  page_.add_key_deltas(key - std::exchange(last_key_, key));
  page_.add_values(value);
}

void TableWriter::Flush() {
  if (page_.values().empty()) return;
  column_.add_pages(pages_.Add(page_));
  column_.set_size(column_.size() + page_.values_size());
  page_.Clear();
  last_key_ = 0;
}

index::Column TableWriter::Finish() {
  Flush();
  return std::move(column_);
}

}  // namespace canon
