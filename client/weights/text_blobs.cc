#include "client/weights/text_blobs.h"

#include <cstdint>
#include <optional>

namespace canon {
namespace {

constexpr std::string_view kOpening = "\"0x";
// A resource's digits begin with its alignment.
constexpr size_t kAlignmentDigits = 8;

// It looks at every character, so that it uses vector instructions.
bool IsHex(std::string_view text) {
  uint8_t has_other = 0;
  for (const char each : text) {
    has_other |=
        static_cast<uint8_t>(static_cast<uint8_t>(each - '0') > 9) &
        static_cast<uint8_t>(static_cast<uint8_t>((each | 0x20) - 'a') > 5);
  }
  return has_other == 0;
}

std::optional<Blob> BlobOf(std::string_view before, std::string_view digits,
                           bool is_in_metadata) {
  if (is_in_metadata && digits.size() > kAlignmentDigits) {
    digits.remove_prefix(kAlignmentDigits);
  } else if (!before.ends_with("dense<")) {
    return std::nullopt;
  }
  if (digits.size() % 2 != 0 || !IsHex(digits)) return std::nullopt;
  return Blob{digits, /*is_hex=*/true};
}

}  // namespace

Pieces ReplaceBlobsInText(std::string_view text, BlobReplacer replace) {
  Pieces pieces;
  size_t copied = 0;
  bool is_in_metadata = false;
  for (size_t at = 0; at < text.size();) {
    const size_t opening = text.find(kOpening, at);
    if (opening == std::string_view::npos) break;
    const std::string_view before = text.substr(at, opening - at);
    const size_t start = opening + kOpening.size();
    const size_t end = text.find('"', start);
    if (end == std::string_view::npos) break;
    at = end + 1;
    is_in_metadata =
        before.ends_with(": ") &&
        (is_in_metadata || before.find("{-#") != std::string_view::npos);
    const std::optional<Blob> blob =
        BlobOf(before, text.substr(start, end - start), is_in_metadata);
    if (!blob) continue;
    const Blob replacement = replace(*blob);
    if (replacement.text.data() == blob->text.data()) continue;
    pieces.Append(text.substr(copied, end - blob->text.size() - copied));
    pieces.Append(replacement, /*as_hex=*/true);
    copied = end;
  }
  pieces.Append(text.substr(copied));
  return pieces;
}

}  // namespace canon
