#include "client/cli/response_file.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "proto/messages/marks.h"

namespace canon::cli {

std::vector<std::string> SplitResponseFile(std::string_view text) {
  const std::string_view mark = kByteOrderMark;
  if (text.starts_with(mark)) text.remove_prefix(mark.size());
  std::vector<std::string> arguments;
  std::string word;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\' && at + 1 < text.size()) {
      word += text[++at];
    } else if (quote != 0 ? c == quote : c == '"' || c == '\'') {
      quote = quote != 0 ? '\0' : c;
    } else if (quote != 0 || !absl::ascii_isspace(c)) {
      word += c;
    } else if (!word.empty()) {
      arguments.push_back(std::exchange(word, {}));
    }
  }
  if (!word.empty()) arguments.push_back(std::move(word));
  return arguments;
}

}  // namespace canon::cli
