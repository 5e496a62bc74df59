#include "client/cli/lsp/lexing.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "proto/messages/marks.h"

namespace canon::cli {
namespace {

// Bytes beyond ASCII count, so that no token ends inside a character.
bool IsInWord(char c) {
  return absl::ascii_isalnum(c) || !absl::ascii_isascii(c) ||
         absl::StrContains("_.$%@#!^", c);
}

bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

bool IsComment(absl::string_view text) { return absl::StartsWith(text, "//"); }

bool IsSpaceOrComment(absl::string_view token) {
  return absl::ascii_isspace(token.front()) || IsComment(token);
}

// Returns the size of `text` up to the end of the parentheses that it starts
// with, or 0 if it has none or they are not closed.
size_t ParenthesesSize(absl::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); at += TokenSize(text.substr(at))) {
    if (text[at] == '(') ++depth;
    if (depth == 0 && !IsSpaceOrComment(text.substr(at))) return 0;
    if (text[at] == ')' && --depth == 0) return at + 1;
  }
  return 0;
}

}  // namespace

size_t TokenSize(absl::string_view text) {
  if (text.empty()) return 0;
  if (IsComment(text))
    return std::ranges::find_if(text, IsLineEnd) - text.begin();
  if (IsInWord(text.front()))
    return std::ranges::find_if_not(text, IsInWord) - text.begin();
  if (text.front() != '"') return 1;
  size_t at = 1;
  while (at < text.size() && text[at] != '"' && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

absl::string_view CodeOf(absl::string_view line) {
  const absl::string_view after_first_token =
      absl::StripLeadingAsciiWhitespace(line.substr(TokenSize(line)));
  if (line.find_first_of("#!") == 0 && absl::StartsWith(after_first_token, "="))
    return line.substr(0, 0);
  size_t end = 0;
  while (end < line.size() && !IsComment(line.substr(end)))
    end += TokenSize(line.substr(end));
  return absl::StripAsciiWhitespace(line.substr(0, end));
}

bool HasSplitMarker(absl::string_view text) {
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::StripAsciiWhitespace(line) == kDefaultSplitMarker) return true;
  }
  return false;
}

std::string BlankLocations(std::string text) {
  // After one of these, a location is an attribute or an alias's value.
  constexpr absl::string_view kBeforeValue = "=,([<{:";
  char previous = '=';
  for (size_t at = 0; at < text.size();) {
    const absl::string_view rest = absl::string_view(text).substr(at);
    const absl::string_view token = rest.substr(0, TokenSize(rest));
    const size_t operand =
        token == "loc" && !absl::StrContains(kBeforeValue, previous)
            ? ParenthesesSize(rest.substr(token.size()))
            : 0;
    if (!IsSpaceOrComment(token)) previous = token.back();
    for (const size_t end = at + token.size() + operand; at < end; ++at) {
      if (operand > 0 && !IsLineEnd(text[at])) text[at] = ' ';
    }
  }
  return text;
}

}  // namespace canon::cli
