// Helpers that format text for a terminal.

#ifndef CANON_CLIENT_CLI_FORMAT_TEXT_H_
#define CANON_CLIENT_CLI_FORMAT_TEXT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace canon::cli {

// Replaces each control character that a terminal would obey with '?'.
std::string Printable(absl::string_view text);

// Returns text such as "1 step" or "2 steps".
std::string Count(int64_t number, absl::string_view noun);

// Formats each row as a line, with the columns aligned.
std::string Table(const std::vector<std::vector<std::string>>& rows);

}  // namespace canon::cli

#endif  // CANON_CLIENT_CLI_FORMAT_TEXT_H_
