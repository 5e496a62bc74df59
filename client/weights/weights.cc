#include "client/weights/weights.h"

#include <utility>
#include "absl/hash/hash.h"
#include "client/weights/bytecode_blobs.h"
#include "client/weights/text_blobs.h"
#include "proto/messages/stand_in.h"

namespace canon {
namespace {

constexpr size_t kMaxUnreleasedBytes = size_t{8} << 20;

std::optional<Pieces> ReplaceBlobs(std::string_view module,
                                   BlobReplacer replace) {
  return IsBytecode(module) ? ReplaceBlobsInBytecode(module, replace)
                            : ReplaceBlobsInText(module, replace);
}

bool MayBeSplat(const Blob& blob) {
  const size_t size = blob.size() - StandIn::kPeriodBytes;
  return blob.Slice(0, size) == blob.Slice(StandIn::kPeriodBytes, size);
}

std::string SampleOf(const Blob& blob) {
  constexpr size_t kPlaces = 16;
  std::string sample = std::to_string(blob.size());
  for (size_t i = 0; i < kPlaces; ++i)
    sample +=
        blob.Slice(blob.size() / kPlaces * i, StandIn::kPrefixBytes).ToBytes();
  return sample;
}

size_t HashOf(const Blob& blob) {
  Pieces bytes;
  bytes.Append(blob, /*as_hex=*/false);
  size_t hash = 0;
  bytes.Write([&](absl::string_view chunk) {
    hash = absl::Hash<std::pair<size_t, absl::string_view>>()({hash, chunk});
    return true;
  });
  return hash;
}

}  // namespace

Weights::Weights(std::string_view module, std::function<void()> release)
    : module_(module), release_(std::move(release)) {
  BuildInput();
}

void Weights::Include(const std::vector<uint32_t>& numbers) {
  for (const uint32_t number : numbers) {
    if (number < entries_.size()) entries_[number].is_kept = false;
  }
  BuildInput();
}

void Weights::BuildInput() {
  std::optional<Pieces> input = ReplaceBlobs(
      module_, [this](const Blob& blob) { return StandInFor(blob); });
  kept_bytes_ = 0;
  if (!input) return;
  input_ = *std::move(input);
  for (const Entry& each : entries_)
    kept_bytes_ += each.is_kept ? each.blob.size() : 0;
}

Blob Weights::StandInFor(const Blob& blob) {
  NoteRead(blob.text.size());
  if (blob.size() < StandIn::kMinWeightBytes || MayBeSplat(blob)) return blob;
  Entry*& entry = by_address_[blob.text.data()];
  if (entry == nullptr) entry = &EntryFor(blob);
  return entry->is_kept ? Blob{entry->stand_in} : blob;
}

Weights::Entry& Weights::EntryFor(const Blob& blob) {
  Entry*& first = by_sample_[SampleOf(blob)];
  if (first == nullptr) return *(first = &AddEntry(blob));
  if (first->blob == blob) return *first;
  const size_t hash = HashOf(blob);
  for (auto [each, end] = by_hash_.equal_range(hash); each != end; ++each) {
    if (each->second->blob == blob) return *each->second;
  }
  return *by_hash_.emplace(hash, &AddEntry(blob))->second;
}

Weights::Entry& Weights::AddEntry(const Blob& blob) {
  const StandIn stand_in = {
      .prefix = blob.Slice(0, StandIn::kPrefixBytes).ToBytes(),
      .number = static_cast<uint32_t>(entries_.size()),
      .size = blob.size()};
  entries_.push_back({blob, stand_in.Encode()});
  return entries_.back();
}

std::optional<Pieces> Weights::Restore(std::string_view output) const {
  size_t left = FindStandIns(output).size();
  std::optional<Pieces> pieces = ReplaceBlobs(output, [&](const Blob& blob) {
    if (blob.size() != StandIn::kBytes) return blob;
    const std::string bytes = blob.ToBytes();
    const std::optional<StandIn> stand_in = StandIn::Decode(bytes);
    if (!stand_in || stand_in->number >= entries_.size() ||
        entries_[stand_in->number].stand_in != bytes)
      return blob;
    --left;
    return entries_[stand_in->number].blob;
  });
  if (left != 0) return std::nullopt;
  return pieces;
}

bool Weights::Write(const Pieces& pieces, Sink sink) {
  return pieces.Write([&](absl::string_view chunk) {
    NoteRead(chunk.size());
    return sink(chunk);
  });
}

void Weights::NoteRead(size_t bytes) {
  unreleased_bytes_ += bytes;
  if (unreleased_bytes_ < kMaxUnreleasedBytes) return;
  unreleased_bytes_ = 0;
  release_();
}

}  // namespace canon
