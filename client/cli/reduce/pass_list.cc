#include "client/cli/reduce/pass_list.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace canon::cli {

PassList SplitPipeline(absl::string_view pipeline) {
  PassList passes;
  std::vector<std::string> anchors;
  std::string word;
  int braces = 0;
  char quote = 0;
  for (const char c : std::string(pipeline) + ",") {
    if (quote != 0 || braces > 0 || (c != '(' && c != ')' && c != ',')) {
      if (quote == 0) braces += c == '{' ? 1 : c == '}' ? -1 : 0;
      if (c == quote || (quote == 0 && (c == '"' || c == '\'')))
        quote = quote == 0 ? c : '\0';
      word += c;
      continue;
    }
    absl::StripAsciiWhitespace(&word);
    if (c == '(') anchors.push_back(word);
    if (c != '(' && !word.empty()) passes.push_back({anchors, word});
    if (c == ')' && !anchors.empty()) anchors.pop_back();
    word.clear();
  }
  return passes;
}

std::string JoinPipeline(const PassList& passes) {
  std::string text;
  std::vector<std::string> open;
  for (const ListedPass& pass : passes) {
    const auto [stale, missing] = std::ranges::mismatch(open, pass.anchors);
    text.append(open.end() - stale, ')');
    if (!text.empty()) text += ',';
    std::for_each(missing, pass.anchors.end(),
                  [&](const std::string& anchor) { text += anchor + "("; });
    text += pass.text;
    open = pass.anchors;
  }
  return text.append(open.size(), ')');
}

}  // namespace canon::cli
