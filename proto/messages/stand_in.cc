#include "proto/messages/stand_in.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace canon {
namespace {

using std::string_view_literals::operator""sv;

constexpr std::string_view kMark = "\x00\xE1\x1D\xED\x00\xE1\x1D\xED"sv;
constexpr std::string_view kMarkInHex = "00E11DED00E11DED";

// The most significant byte comes first, so that the hexadecimal form is easy
// to read.
template <typename Number>
void AppendNumber(Number number, std::string& bytes) {
  for (size_t i = sizeof(Number); i-- > 0;)
    bytes += static_cast<char>(number >> (8 * i));
}

uint64_t ReadNumber(std::string_view bytes) {
  uint64_t number = 0;
  for (const uint8_t each : bytes) number = number << 8 | each;
  return number;
}

}  // namespace

std::optional<StandIn> StandIn::Decode(std::string_view bytes) {
  if (bytes.size() != kBytes || !bytes.substr(kPrefixBytes).starts_with(kMark))
    return std::nullopt;
  const std::string_view numbers = bytes.substr(kPrefixBytes + kMark.size());
  return StandIn{.prefix = std::string(bytes.substr(0, kPrefixBytes)),
                 .number = static_cast<uint32_t>(
                     ReadNumber(numbers.substr(0, sizeof(number)))),
                 .size = ReadNumber(numbers.substr(sizeof(number)))};
}

std::string StandIn::Encode() const {
  std::string bytes = prefix + std::string(kMark);
  AppendNumber(number, bytes);
  AppendNumber(size, bytes);
  return bytes;
}

std::vector<size_t> FindStandIns(std::string_view module) {
  std::vector<size_t> offsets;
  for (const std::string_view mark : {kMark, kMarkInHex}) {
    for (size_t at = 0;
         const void* found = memmem(module.data() + at, module.size() - at,
                                    mark.data(), mark.size());) {
      at = offsets.emplace_back(static_cast<const char*>(found) -
                                module.data()) +
           mark.size();
    }
  }
  return offsets;
}

void SpellOutStandIns(std::string& text) {
  constexpr size_t kDigits = 2 * (StandIn::kBytes - StandIn::kPrefixBytes);
  constexpr size_t kSizeDigits = 2 * sizeof(StandIn::size);
  for (const size_t mark : FindStandIns(text)) {
    if (text.size() - mark < kDigits || text[mark] != kMarkInHex.front())
      continue;
    uint64_t size = 0;
    const char* const end = text.data() + mark + kDigits;
    std::from_chars(end - kSizeDigits, end, size, /*base=*/16);
    std::string words =
        " (" + std::to_string(std::min(size, StandIn::kMaxTotalBytes)) +
        " bytes, not stored)";
    text.replace(mark, kDigits,
                 std::string(kDigits - words.size(), '.') + words);
  }
}

}  // namespace canon
