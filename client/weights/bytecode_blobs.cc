#include "client/weights/bytecode_blobs.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace canon {
namespace {

constexpr std::string_view kMagic = "ML\xefR";
constexpr uint64_t kLastVersion = 6;
constexpr uint8_t kIsAligned = 0x80;
constexpr char kPadding = '\xCB';
constexpr uint64_t kMaxAlignment = 4096;
constexpr uint64_t kDenseAttributeCode = 18;
constexpr uint8_t kBlobKind = 0;

enum SectionId : uint8_t {
  kAttributes = 2,
  kAttributeOffsets = 3,
  kResources = 5,
  kResourceOffsets = 6
};

// Once it has read past its end, it returns only zeros and empty texts.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

  std::string_view Bytes(uint64_t size) {
    ok_ &= size <= rest_.size();
    if (!ok_) return rest_ = {};
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  uint8_t Byte() {
    const std::string_view byte = Bytes(1);
    return ok_ ? byte.front() : 0;
  }

  // The first byte's trailing zeros count the bytes that follow.
  uint64_t Number() {
    const uint8_t first = Byte();
    const int more = std::countr_zero(first);
    uint64_t value = 0;
    for (int shift = 0; const uint8_t each : Bytes(more))
      value |= uint64_t{each} << (8 * shift++);
    return more == 8 ? value : value << (7 - more) | first >> (more + 1);
  }

  void SkipPadding(uint64_t alignment, std::string_view bytecode) {
    ok_ &= std::has_single_bit(alignment) && alignment <= kMaxAlignment;
    if (ok_)
      ok_ = Bytes((bytecode.data() - rest_.data()) & (alignment - 1))
                    .find_first_not_of(kPadding) == std::string_view::npos &&
            ok_;
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

std::string EncodeNumber(uint64_t value) {
  const int size =
      std::max(1, (static_cast<int>(std::bit_width(value)) + 6) / 7);
  // The longest form has a byte of zeros, and then the value as it is.
  const bool is_longest = size > 8;
  const uint64_t encoded = is_longest ? value : (value << 1 | 1) << (size - 1);
  std::string bytes(is_longest ? 1 : 0, '\0');
  for (int i = 0; i < std::min(size, 8); ++i)
    bytes += static_cast<char>(encoded >> (8 * i));
  return bytes;
}

std::string PaddingAfter(size_t offset, uint64_t alignment) {
  std::string padding(-offset & (alignment - 1), kPadding);
  return padding;
}

struct Section {
  uint8_t id;
  std::string_view bytes;
  // These two are set if its contents are replaced.
  std::optional<Pieces> replacement = {};
  uint64_t alignment = 1;
};

// Goes through a section of entries beside the section of their sizes.
class TableRewriter {
 public:
  TableRewriter(Section& offsets, Section& entries, std::string_view bytecode,
                BlobReplacer replace)
      : offsets_section_(offsets),
        section_(entries),
        offsets_(offsets.bytes),
        entries_(entries.bytes),
        bytecode_(bytecode),
        replace_(replace) {}

  bool RewriteAttributes() {
    const uint64_t attributes = CopyNumber();
    CopyNumber();  // The types follow the attributes.
    for (uint64_t index = 0; !offsets_.rest().empty();) {
      CopyNumber();  // This is their dialect.
      for (uint64_t left = CopyNumber(); left > 0 && offsets_.ok(); --left) {
        const uint64_t size_and_flag = offsets_.Number();
        const uint64_t is_encoded = size_and_flag & 1;
        const size_t before = new_entries_.size();
        RewriteAttribute(entries_.Bytes(size_and_flag >> 1),
                         index++ < attributes && is_encoded != 0);
        new_offsets_ +=
            EncodeNumber((new_entries_.size() - before) << 1 | is_encoded);
      }
    }
    return Finish();
  }

  bool RewriteResources() {
    CopyNumber();  // This counts the groups that belong to no dialect.
    while (!offsets_.rest().empty()) {
      CopyNumber();  // This is the group's key.
      for (uint64_t left = CopyNumber(); left > 0 && offsets_.ok(); --left) {
        CopyNumber();  // This is the resource's key.
        const std::string_view entry = entries_.Bytes(offsets_.Number());
        const uint8_t kind = offsets_.Byte();
        const size_t before = new_entries_.size();
        if (kind != kBlobKind || entry.empty()) {
          new_entries_.Append(entry);
        } else if (!RewriteResource(entry)) {
          return false;
        }
        new_offsets_ += EncodeNumber(new_entries_.size() - before) +
                        static_cast<char>(kind);
      }
    }
    return Finish();
  }

 private:
  uint64_t CopyNumber() {
    const uint64_t number = offsets_.Number();
    new_offsets_ += EncodeNumber(number);
    return number;
  }

  // Another dialect's attribute may look the same, which the server notices.
  void RewriteAttribute(std::string_view entry, bool may_be_dense) {
    Reader reader(entry);
    const uint64_t code = reader.Number();
    reader.Number();  // This is its type.
    const size_t head = entry.size() - reader.rest().size();
    const uint64_t size = reader.Number();
    if (!may_be_dense || code != kDenseAttributeCode || !reader.ok() ||
        size != reader.rest().size())
      return new_entries_.Append(entry);
    const Blob blob = replace_({reader.rest()});
    new_entries_.Append(entry.substr(0, head));
    new_entries_.AppendCopy(EncodeNumber(blob.size()));
    new_entries_.Append(blob, /*as_hex=*/false);
  }

  bool RewriteResource(std::string_view entry) {
    Reader reader(entry);
    const uint64_t alignment = reader.Number();
    const uint64_t size = reader.Number();
    reader.SkipPadding(alignment, bytecode_);
    if (!reader.ok() || size != reader.rest().size()) return false;
    const Blob blob = replace_({reader.rest()});
    new_entries_.AppendCopy(EncodeNumber(alignment) +
                            EncodeNumber(blob.size()));
    new_entries_.AppendCopy(PaddingAfter(new_entries_.size(), alignment));
    new_entries_.Append(blob, /*as_hex=*/false);
    section_.alignment = std::max(section_.alignment, alignment);
    return true;
  }

  bool Finish() {
    offsets_section_.replacement.emplace().AppendCopy(std::move(new_offsets_));
    section_.replacement = std::move(new_entries_);
    return offsets_.ok() && entries_.ok() && entries_.rest().empty();
  }

  Section& offsets_section_;
  Section& section_;
  Reader offsets_;
  Reader entries_;
  const std::string_view bytecode_;
  const BlobReplacer replace_;
  std::string new_offsets_;
  Pieces new_entries_;
};

void AppendSection(Section& section, Pieces& bytecode) {
  std::string header =
      static_cast<char>(section.id) +
      EncodeNumber(section.replacement ? section.replacement->size()
                                       : section.bytes.size());
  if ((bytecode.size() + header.size()) % section.alignment != 0) {
    header.front() = static_cast<char>(section.id | kIsAligned);
    header += EncodeNumber(section.alignment);
    header += PaddingAfter(bytecode.size() + header.size(), section.alignment);
  }
  bytecode.AppendCopy(std::move(header));
  if (section.replacement) {
    bytecode.Append(*std::move(section.replacement));
  } else {
    bytecode.Append(section.bytes);
  }
}

}  // namespace

bool IsBytecode(std::string_view module) { return module.starts_with(kMagic); }

std::optional<Pieces> ReplaceBlobsInBytecode(std::string_view bytecode,
                                             BlobReplacer replace) {
  Reader reader(bytecode.substr(kMagic.size()));
  if (reader.Number() > kLastVersion) return std::nullopt;
  reader.Bytes(reader.rest().find('\0') + 1);  // This is its producer.
  Pieces pieces;
  pieces.Append(bytecode.substr(0, bytecode.size() - reader.rest().size()));

  constexpr size_t kMaxSections = 16;
  std::vector<Section> sections;
  while (!reader.rest().empty() && sections.size() < kMaxSections) {
    const uint8_t code = reader.Byte();
    const uint64_t size = reader.Number();
    if ((code & kIsAligned) != 0) reader.SkipPadding(reader.Number(), bytecode);
    sections.push_back(
        {static_cast<uint8_t>(code & ~kIsAligned), reader.Bytes(size)});
  }
  const auto rewrite = [&](SectionId offsets_id, SectionId entries_id,
                           bool (TableRewriter::*method)()) {
    const auto offsets = std::ranges::find(sections, offsets_id, &Section::id);
    const auto entries = std::ranges::find(sections, entries_id, &Section::id);
    return offsets == sections.end() || entries == sections.end() ||
           (TableRewriter(*offsets, *entries, bytecode, replace).*method)();
  };
  if (!reader.ok() || !reader.rest().empty() ||
      !rewrite(kAttributeOffsets, kAttributes,
               &TableRewriter::RewriteAttributes) ||
      !rewrite(kResourceOffsets, kResources, &TableRewriter::RewriteResources))
    return std::nullopt;
  for (Section& section : sections) AppendSection(section, pieces);
  return pieces;
}

}  // namespace canon
