#include "proto/transport/secrets.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "proto/messages/marks.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace canon {

absl::StatusOr<std::vector<std::string>> ParseTokens(
    absl::string_view text, const std::string& source) {
  std::vector<std::string> tokens;
  int number = 0;
  for (absl::string_view line :
       absl::StrSplit(absl::StripPrefix(text, kByteOrderMark), '\n')) {
    ++number;
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || absl::StartsWith(line, "#")) continue;
    if (!std::ranges::all_of(line, absl::ascii_isgraph)) {
      return absl::InvalidArgumentError(
          absl::StrCat("line ", number, " of ", source,
                       " is not a token, which is ASCII without spaces"));
    }
    tokens.emplace_back(line);
  }
  if (tokens.empty()) {
    return absl::InvalidArgumentError(source + " holds no token");
  }
  return tokens;
}

absl::StatusOr<std::string> ReadPem(const char* flag,
                                    const std::optional<std::string>& path) {
  if (!path) return "";
  CANON_ASSIGN_OR_RETURN(std::string text, ReadInput(*path));
  if (absl::StrContains(text, "-----BEGIN ")) return text;
  return absl::InvalidArgumentError(
      absl::StrCat(flag, ": '", *path, "' is not a PEM file"));
}

}  // namespace canon
