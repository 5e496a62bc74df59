// Text on its way to a terminal or into a request.

#ifndef CANON_CLIENT_CLI_FORMAT_TEXT_H_
#define CANON_CLIENT_CLI_FORMAT_TEXT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace canon::cli {

// `text` with a '?' for each control character that a terminal would obey.
std::string Printable(absl::string_view text);

// `text` with a '?' for each byte that a proto string may not hold.
std::string MaskInvalidUtf8(std::string text);

// Such as "1 step" and "2 steps".
std::string Count(int64_t number, absl::string_view noun);

// Rows as lines, with their columns aligned.
std::string Table(const std::vector<std::vector<std::string>>& rows);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_TEXT_H_
