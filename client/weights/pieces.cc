#include "client/weights/pieces.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace canon {
namespace {

constexpr size_t kChunkBytes = size_t{128} << 10;

// These have no branches, so that their loops use vector instructions.
char UpperCase(char digit) {
  return static_cast<char>(digit & ~((digit & 0x40) >> 1));
}
int ValueOf(char digit) { return (digit & 0xF) + (digit >> 6) * 9; }
char DigitOf(uint8_t value) {
  return static_cast<char>(value + (value < 10 ? '0' : 'A' - 10));
}

// The result may lie in `buffer`.
std::string_view Convert(const Blob& blob, bool as_hex, std::string& buffer) {
  if (!blob.is_hex && !as_hex) return blob.text;
  const size_t size = blob.size();
  buffer.resize(as_hex ? 2 * size : size);
  const char* const from = blob.text.data();
  char* const to = buffer.data();
  if (!as_hex) {
    for (size_t i = 0; i < size; ++i)
      to[i] = static_cast<char>(ValueOf(from[2 * i]) << 4 |
                                ValueOf(from[2 * i + 1]));
  } else if (blob.is_hex) {
    std::transform(from, from + 2 * size, to, UpperCase);
  } else {
    for (size_t i = 0; i < size; ++i) {
      to[2 * i] = DigitOf(static_cast<uint8_t>(from[i]) >> 4);
      to[2 * i + 1] = DigitOf(from[i] & 0xF);
    }
  }
  return buffer;
}

}  // namespace

Blob Blob::Slice(size_t start, size_t size) const {
  const size_t unit = is_hex ? 2 : 1;
  return {text.substr(unit * start, unit * size), is_hex};
}

std::string Blob::ToBytes() const {
  std::string buffer;
  return std::string(Convert(*this, /*as_hex=*/false, buffer));
}

bool Blob::operator==(const Blob& other) const {
  return text == other.text ||
         (is_hex &&
          std::ranges::equal(text, other.text, {}, UpperCase, UpperCase));
}

void Pieces::Append(std::string_view text) {
  Append(Blob{text}, /*as_hex=*/false);
}

void Pieces::AppendCopy(std::string text) {
  Append(copies_.emplace_back(std::move(text)));
}

void Pieces::Append(Pieces other) {
  pieces_.insert(pieces_.end(), other.pieces_.begin(), other.pieces_.end());
  copies_.splice(copies_.end(), other.copies_);
  size_ += other.size_;
}

void Pieces::Append(const Blob& blob, bool as_hex) {
  pieces_.push_back({blob, as_hex});
  size_ += blob.size() * (as_hex ? 2 : 1);
}

bool Pieces::Write(Sink sink) const {
  std::string buffer;
  for (const auto& [blob, as_hex] : pieces_) {
    for (size_t start = 0; start < blob.size(); start += kChunkBytes) {
      const std::string_view chunk =
          Convert(blob.Slice(start, kChunkBytes), as_hex, buffer);
      if (!sink({chunk.data(), chunk.size()})) return false;
    }
  }
  return true;
}

}  // namespace canon
